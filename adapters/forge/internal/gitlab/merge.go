package gitlab

import (
	"context"
	"net/http"
	"slices"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

// Merge implements forge.Requests. The project decides how, and the request whether to squash.
func (c *Client) Merge(ctx context.Context, r forge.Request) error {
	m, path, err := c.mergeRequest(ctx, r.Number)
	if err != nil {
		return err
	}
	if isSettled, err := convert.CheckBeforeMerge(m.request(), r.Head); isSettled {
		return err
	}
	target, err := c.project(ctx, c.address.Repo)
	if err != nil {
		return err
	}
	method, path := http.MethodPut, path+"/merge"
	if target.HasMergeTrains {
		method, path = http.MethodPost, target.ID.path("/merge_trains/merge_requests/%d", r.Number)
		if isOn, err := c.isOnTrain(ctx, path); isOn || err != nil {
			return err
		}
	}
	if m.State == "locked" || slices.Contains([]string{"unchecked", "checking", "preparing", "approvals_syncing"}, m.MergeStatus) {
		return forge.ErrNotKnownYet
	} else if m.MergeStatus != "mergeable" {
		return convert.Forbidden("its status is " + m.MergeStatus)
	}
	body := struct {
		SHA    string `json:"sha"`
		Squash bool   `json:"squash"`
	}{m.SHA, m.IsSquashed}
	err = c.api.Send(ctx, method, path, body, nil)
	// Here 401 is for a user who may not merge.
	if refusal := rest.Refused(err, http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusMethodNotAllowed,
		http.StatusNotAcceptable, http.StatusConflict, http.StatusUnprocessableEntity); refusal != nil {
		return convert.Forbidden(refusal.Message)
	}
	return err
}

func (c *Client) isOnTrain(ctx context.Context, path string) (bool, error) {
	err := c.api.Get(ctx, path, nil)
	if rest.HasStatus(err, http.StatusNotFound, http.StatusForbidden) {
		return false, nil
	}
	return err == nil, err
}
