package gitea

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
	"kelix/markdown/lazy"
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
		if strings.HasPrefix(s.URL, "/") {
			s.URL = c.address.Server.Scheme + "://" + c.address.Server.Host + s.URL
		}
		jobs = append(jobs, forge.Job{ID: commit, Name: s.Context, State: s.state(), Description: s.Description, URL: s.URL})
	}
	return jobs, err
}

var actionsJobPage = lazy.Regexp(`(/actions/runs/\d+)/jobs/\d+$`)

// JobOutput implements forge.Discussions. Only the repository's owner may list the runs of
// Gitea Actions. Any other token gets a log only from the web, where that needs no login.
func (c *Client) JobOutput(ctx context.Context, job forge.Job) (string, error) {
	match := actionsJobPage().FindStringSubmatch(job.URL)
	if match == nil || !strings.Contains(strings.ToLower(job.URL), strings.ToLower("/"+c.address.Repo+match[0])) {
		return job.Description, nil
	}
	log, err := c.actionsLog(ctx, job.ID, match[1], match[0])
	if rest.HasStatus(err, http.StatusForbidden) {
		web := c.api
		web.Root = c.address.Server.String()
		log, err = web.Tail(ctx, "/"+c.address.Repo+match[0]+"/logs")
	}
	return convert.Output(job, log, err)
}

// actionsItem is a run or a job. The API wants its ID, while its page has another number.
type actionsItem struct {
	ID  int64
	URL string `json:"html_url"`
}

func (c *Client) actionsLog(ctx context.Context, commit, runPage, jobPage string) (string, error) {
	type list struct {
		Runs []actionsItem `json:"workflow_runs"`
		Jobs []actionsItem
	}
	find := func(path, page string) (int64, error) {
		items, err := rest.ListIn(ctx, c.api, c.repo+path, func(l list) []actionsItem { return append(append([]actionsItem{}, l.Runs...), l.Jobs...) })
		if i := slices.IndexFunc(items, func(item actionsItem) bool { return strings.HasSuffix(item.URL, page) }); i >= 0 {
			return items[i].ID, nil
		}
		return 0, err
	}
	id, err := find(rest.Path("/actions/runs?limit=50&head_sha=%s", commit), runPage)
	if id != 0 {
		id, err = find(rest.Path("/actions/runs/%d/jobs?limit=50", id), jobPage)
	}
	if id == 0 {
		return "", err
	}
	return c.api.Tail(ctx, c.repo+rest.Path("/actions/jobs/%d/logs", id))
}
