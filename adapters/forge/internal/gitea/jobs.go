package gitea

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

type status struct {
	ID                           int // counts up on each commit
	Context, Status, Description string
	URL                          string `json:"target_url"`
}

func (s status) state() forge.JobState {
	switch {
	case s.Status == "success":
		return forge.Passed
	case s.Status == "skipped", s.Status == "warning":
		return forge.Skipped
	case s.Status == "failure" && s.Description == "Has been cancelled": // Gitea Actions has no state for it
		return forge.Cancelled
	case s.Status == "failure", s.Status == "error":
		return forge.Failed
	}
	return forge.Pending
}

// Jobs implements forge.Discussions.
func (c *Client) Jobs(ctx context.Context, commit string) ([]forge.Job, error) {
	statuses, err := rest.List[status](ctx, c.api, c.repo+rest.Path("/commits/%s/statuses?sort=highestindex&limit=50", commit))
	slices.SortFunc(statuses, func(a, b status) int { return cmp.Or(cmp.Compare(a.Context, b.Context), b.ID-a.ID) })
	var jobs []forge.Job
	for _, s := range slices.CompactFunc(statuses, func(a, b status) bool { return a.Context == b.Context }) {
		jobs = append(jobs, forge.Job{ID: strconv.Itoa(s.ID), Name: s.Context, State: s.state(), Description: s.Description, URL: s.URL})
	}
	return jobs, err
}

// JobOutput implements forge.Discussions.
func (c *Client) JobOutput(_ context.Context, job forge.Job) (string, error) {
	return job.Description, nil
}
