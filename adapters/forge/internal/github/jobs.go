package github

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
)

type status struct {
	ID                          int64
	Context, State, Description string
	URL                         string `json:"target_url"`
}

type checkRun struct {
	ID               int64
	Name, Conclusion string
	URL              string `json:"html_url"`
	Output           struct{ Title, Summary, Text string }
	App              struct{ Slug string }
	Suite            struct{ ID int64 } `json:"check_suite"`
}

type workflowRun struct {
	ID                      int64
	Name, Event, Conclusion string
	URL                     string `json:"html_url"`
	WorkflowID              int64  `json:"workflow_id"`
	SuiteID                 int64  `json:"check_suite_id"`
}

// stateOf takes a status's state, or the conclusion of a run, which has none until it ends.
func stateOf(word string) forge.JobState {
	switch word {
	case "success":
		return forge.Passed
	case "failure", "error", "timed_out", "startup_failure":
		return forge.Failed
	case "neutral", "skipped":
		return forge.Skipped
	case "cancelled", "stale":
		return forge.Cancelled
	}
	return forge.Pending
}

// Jobs implements forge.Discussions. Statuses and check runs are two lists, and neither has the other.
func (c *Client) Jobs(ctx context.Context, commit string) ([]forge.Job, error) {
	statuses, err := rest.ListIn(ctx, c.api, c.repo+rest.Path("/commits/%s/status?per_page=100", commit), func(reply struct{ Statuses []status }) []status { return reply.Statuses })
	if err != nil {
		return nil, err
	}
	type checkList struct {
		Checks []checkRun `json:"check_runs"`
	}
	checks, err := rest.ListIn(ctx, c.api, c.repo+rest.Path("/commits/%s/check-runs?filter=latest&per_page=100", commit), func(reply checkList) []checkRun { return reply.Checks })
	if err != nil {
		return nil, err
	}
	type runList struct {
		Runs []workflowRun `json:"workflow_runs"`
	}
	runs, err := rest.ListIn(ctx, c.api, c.repo+rest.Path("/actions/runs?per_page=100&head_sha=%s", commit), func(reply runList) []workflowRun { return reply.Runs })
	// Actions may be off, or hidden from the token.
	if err != nil && !rest.HasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return nil, err
	}
	jobs := jobsOf(checks, runs)
	for _, s := range statuses {
		jobs = append(jobs, forge.Job{ID: fmt.Sprint("status-", s.ID), Name: s.Context, State: stateOf(s.State), Description: s.Description, URL: s.URL})
	}
	slices.SortStableFunc(jobs, func(a, b forge.Job) int { return cmp.Compare(a.Name, b.Name) })
	return jobs, nil
}

// jobsOf leaves out the checks of a workflow that has since been started again. It adds a workflow
// whose checks do not show its state: a job that needs another has no check until that one ends.
func jobsOf(checks []checkRun, runs []workflowRun) (jobs []forge.Job) {
	for _, run := range runs {
		isOfRun := func(check checkRun) bool { return check.Suite.ID == run.SuiteID }
		state := stateOf(run.Conclusion)
		if slices.ContainsFunc(runs, func(later workflowRun) bool {
			return later.WorkflowID == run.WorkflowID && later.Event == run.Event && later.ID > run.ID
		}) {
			checks = slices.DeleteFunc(checks, isOfRun)
		} else if state != forge.Passed && !slices.ContainsFunc(checks, func(check checkRun) bool { return isOfRun(check) && stateOf(check.Conclusion) == state }) {
			jobs = append(jobs, forge.Job{ID: fmt.Sprint("workflow-", run.ID), Name: run.Name, State: state, Description: run.Conclusion, URL: run.URL})
		}
	}
	for _, check := range checks {
		kind := "check"
		if check.App.Slug == "github-actions" {
			kind = "actions"
		}
		state := stateOf(check.Conclusion)
		// A job that its workflow has passed without was allowed to fail.
		if state == forge.Failed && slices.ContainsFunc(runs, func(run workflowRun) bool { return run.SuiteID == check.Suite.ID && run.Conclusion == "success" }) {
			state = forge.Skipped
		}
		jobs = append(jobs, forge.Job{ID: fmt.Sprint(kind, "-", check.ID), Name: check.Name, State: state, Description: check.Output.Title, URL: check.URL})
	}
	return jobs
}

// JobOutput implements forge.Discussions.
func (c *Client) JobOutput(ctx context.Context, job forge.Job) (output string, err error) {
	switch kind, id, _ := strings.Cut(job.ID, "-"); kind {
	case "actions":
		output, err = c.api.Tail(ctx, c.repo+rest.Path("/actions/jobs/%s/logs", id))
		// After the last error comes only the runner's cleaning up.
		if at := strings.LastIndex(output, "##[error]"); at >= 0 {
			line, _, _ := strings.Cut(output[at:], "\n")
			output = output[:at] + line
		}
	case "check":
		var check checkRun
		err = c.api.Get(ctx, c.repo+rest.Path("/check-runs/%s", id), &check)
		output = check.Output.Title + "\n" + check.Output.Summary + "\n" + check.Output.Text
	}
	return convert.Output(job, output, err)
}
