package github

import (
	"context"
	"net/http"
	"slices"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

// Merge implements forge.Requests. GitHub lets an administrator's token pass over the rules
// unasked, so the request's state decides, and not the answer to a try.
func (c *Client) Merge(ctx context.Context, r forge.Request) error {
	p, err := c.pull(ctx, r.Number)
	if err != nil {
		return err
	}
	if isSettled, err := convert.CheckBeforeMerge(p.request(), r.Head); isSettled {
		return err
	}
	if p.MergeableState == "unknown" {
		return forge.ErrNotKnownYet
	}
	var queue struct{ IsMergeQueueEnabled, IsInMergeQueue bool }
	switch err := c.queryNumbered(ctx, "pullRequest", r.Number, "isMergeQueueEnabled isInMergeQueue", &queue); {
	case err != nil || queue.IsInMergeQueue:
		return err
	case queue.IsMergeQueueEnabled:
		return c.enqueue(ctx, p)
	case !slices.Contains([]string{"clean", "has_hooks", "unstable"}, p.MergeableState):
		return convert.Forbidden("its state is " + p.MergeableState)
	}
	method, err := c.mergeMethod(ctx, p.Base.Ref)
	if err != nil {
		return err
	}
	err = c.api.Send(ctx, http.MethodPut, c.repo+rest.Path("/pulls/%d/merge", r.Number), map[string]string{"merge_method": method, "sha": p.Head.SHA}, nil)
	if refusal := rest.Refused(err, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusUnprocessableEntity); refusal != nil {
		return convert.Forbidden(refusal.Message)
	}
	return err
}

func (c *Client) enqueue(ctx context.Context, p pull) error {
	const mutation = "mutation($id: ID!, $head: GitObjectID!) { enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId } }"
	refusal, err := c.graphQL(ctx, mutation, variables{ID: p.NodeID, Head: p.Head.SHA}, nil)
	if refusal != "" {
		return convert.Forbidden(refusal)
	}
	return err
}

type rule struct {
	Parameters struct {
		Methods []string `json:"allowed_merge_methods"`
	}
}

// mergeMethod puts a merge commit last, since a branch may want a linear history.
func (c *Client) mergeMethod(ctx context.Context, base string) (string, error) {
	repo, err := c.repository(ctx, c.address.Repo)
	if err != nil {
		return "", err
	}
	rules, err := rest.List[rule](ctx, c.api, c.repo+rest.Path("/rules/branches/%s?per_page=100", base))
	// Not every plan and server has rulesets.
	if err != nil && !rest.HasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return "", err
	}
	isAllowed := map[string]*bool{"squash": repo.AllowSquash, "rebase": repo.AllowRebase, "merge": repo.AllowMerge}
	for _, method := range []string{"squash", "rebase", "merge"} {
		forbids := func(r rule) bool {
			return len(r.Parameters.Methods) > 0 && !slices.Contains(r.Parameters.Methods, method)
		}
		if (isAllowed[method] == nil || *isAllowed[method]) && !slices.ContainsFunc(rules, forbids) {
			return method, nil
		}
	}
	return "", convert.Forbidden("the repository allows no way to merge")
}
