package check

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kelix/internal/testresult"
	"kelix/loop/config"
	"kelix/loop/event"
)

// Trial is a run of checks for the sake of their results. It may well be meant to fail.
type Trial struct {
	Subject string
	About   string // as in "the old code with the new tests"
	Commit  string
	Runs    []Run
	// Limit is for all of the runs together; 0 leaves each the limit of a check.
	Limit time.Duration
}

// Run is one command of a trial, which may need only some of its tests.
type Run struct {
	Command   string
	Only      []testresult.Test
	OnlyFiles []string
}

// Try returns a result for each run, and how long they took with the changing of files.
// If the set-up fails, every run has that as its result.
func (c Checker) Try(ctx context.Context, settings config.Config, trial Trial) (results []*Command, took time.Duration, err error) {
	for tries := 1; ; tries++ {
		results, took, err = c.tryOnce(ctx, settings, trial)
		if err != nil || !slices.ContainsFunc(results, func(ran *Command) bool { return c.Jobs.waitIfInUse(ctx, ran, tries) }) {
			return results, took, err
		}
	}
}

func (c Checker) tryOnce(ctx context.Context, settings config.Config, trial Trial) (results []*Command, took time.Duration, err error) {
	release, err := c.Jobs.take(ctx, false)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	started, report := time.Now(), c.Shell.Log.Report
	trying := event.StepStarted{Step: event.Proof, Command: trial.About}
	report(trying)
	c.Shell.Log.Report = func(e event.Event) { // a failure here is no news
		if step, ok := e.(event.StepStarted); ok && step.Step == event.Setup {
			report(e)
		} else if ended, ok := e.(event.CommandEnded); ok && ended.Step == event.Setup {
			report(trying)
		}
	}
	_, failed, err := c.prepare(ctx, settings, trial.Subject, trial.Commit)
	for i, run := range trial.Runs {
		if i > 0 && err == nil && failed == nil {
			err = c.Worktree.Restore()
		}
		if err != nil {
			return nil, 0, err
		}
		ran, limited := failed, settings
		if trial.Limit > 0 {
			limited.Verify.Timeout = max(time.Millisecond, min(settings.Verify.Timeout, trial.Limit-time.Since(started)))
		}
		if ran == nil {
			request := &testresult.Request{JUnit: settings.Proof.Results, Trial: true, Only: run.Only, OnlyFiles: run.OnlyFiles}
			ran, err = c.Shell.run(ctx, c.Worktree.Dir(), limited, trial.Subject, event.Check, run.Command, request)
		}
		results = append(results, ran)
	}
	return results, time.Since(started), cmp.Or(err, context.Cause(ctx))
}
