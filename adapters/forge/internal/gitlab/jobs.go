package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
	"kelix/markdown/lazy"
)

type pipeline struct {
	Project          projectID `json:"project_id"`
	SHA, Ref, Status string
	URL              string `json:"web_url"`
	YAMLErrors       string `json:"yaml_errors"`
}

// status is a pipeline's job, or the word of a CI outside GitLab.
type status struct {
	ID                        int64
	Name, Status, Description string
	URL                       string `json:"target_url"`
	MayFail                   bool   `json:"allow_failure"`
}

func (s status) state() forge.JobState {
	switch {
	case s.Status == "success":
		return forge.Passed
	case s.Status == "skipped", s.MayFail && slices.Contains([]string{"failed", "manual", "canceled"}, s.Status):
		return forge.Skipped
	case s.Status == "failed":
		return forge.Failed
	case s.Status == "canceled", s.Status == "canceling":
		return forge.Cancelled
	}
	return forge.Pending
}

// Jobs implements forge.Discussions.
func (c *Client) Jobs(ctx context.Context, commit string) ([]forge.Job, error) {
	p, err := c.pipelineFor(ctx, commit)
	if err != nil {
		return nil, err
	}
	statuses, err := rest.List[status](ctx, c.api, p.Project.path("/repository/commits/%s/statuses?per_page=100", p.SHA))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(statuses, func(a, b status) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(b.ID, a.ID)) })
	var jobs []forge.Job
	for _, s := range slices.CompactFunc(statuses, func(a, b status) bool { return a.Name == b.Name }) {
		jobs = append(jobs, forge.Job{ID: fmt.Sprint(p.Project, "-", s.ID), Name: s.Name, State: s.state(), Description: s.Description, URL: s.URL})
	}
	// A pipeline can fail or wait for what is no job of its own, such as its config or a child pipeline.
	state := status{Status: p.Status}.state()
	if p.Status != "" && state != forge.Passed && !slices.ContainsFunc(jobs, func(j forge.Job) bool { return j.State == state }) {
		jobs = append(jobs, forge.Job{Name: "pipeline", State: state, Description: cmp.Or(p.YAMLErrors, p.Status), URL: p.URL})
	}
	return jobs, nil
}

// pipelineFor asks the commit's request, whose pipeline may run in either project, and on a merge of
// the commit with the base. If that has none for the commit, only the Project and the SHA are set.
func (c *Client) pipelineFor(ctx context.Context, commit string) (pipeline, error) {
	ids, err := c.projects(ctx)
	if err != nil {
		return pipeline{}, err
	}
	plain := pipeline{Project: ids.source, SHA: commit}
	all, err := rest.Page[mergeRequest](ctx, c.api, ids.target.path("/repository/commits/%s/merge_requests?per_page=100", commit))
	if err != nil && !rest.HasStatus(err, http.StatusNotFound) {
		return plain, err
	}
	i := slices.IndexFunc(all, func(m mergeRequest) bool { return m.Source == ids.source && m.SHA == commit && m.State == "opened" })
	if i < 0 {
		return plain, nil
	}
	m, _, err := c.mergeRequest(ctx, all[i].IID)
	if err != nil || m.Pipeline == nil {
		return plain, err
	}
	var tested struct {
		Parents []string `json:"parent_ids"`
	}
	if strings.HasPrefix(m.Pipeline.Ref, "refs/merge-requests/") && m.Pipeline.SHA != commit {
		err = c.api.Get(ctx, m.Pipeline.Project.path("/repository/commits/%s", m.Pipeline.SHA), &tested)
	}
	if m.Pipeline.SHA == commit || slices.Contains(tested.Parents, commit) {
		return *m.Pipeline, nil
	}
	if rest.HasStatus(err, http.StatusNotFound) {
		return plain, nil
	}
	return plain, err
}

var sectionMark = lazy.Regexp(`section_(start|end):\d+:[^\r\n]*\r`)

// JobOutput implements forge.Discussions.
func (c *Client) JobOutput(ctx context.Context, job forge.Job) (string, error) {
	project, id, hasLog := strings.Cut(job.ID, "-")
	if !hasLog {
		return job.Description, nil
	}
	output, err := c.api.Tail(ctx, rest.Path("/projects/%s/jobs/%s/trace", project, id))
	return convert.Output(job, sectionMark().ReplaceAllString(output, ""), err)
}
