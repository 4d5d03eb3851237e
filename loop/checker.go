package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/site"
	"kelix/planning"
)

// runChecks returns what the checks printed, up to the first that fails.
//
// The checker has its own worktree: a file that git ignores would otherwise
// let a candidate pass here and fail in every clone.
func (r *runner) runChecks(ctx context.Context, v *project.View, subject, commit string, checks []string) (output string, err error) {
	const longestOutput = 2000
	tree, err := r.Repo.Tree(commit)
	if err != nil {
		return "", err
	}
	if err := r.takeJob(ctx); err != nil {
		return "", err
	}
	defer func() { <-r.jobs }()
	if err := r.prepare(ctx, r.site, r.checker, v.Config, subject, commit, tree); err != nil {
		return "", err
	}
	for i, command := range checks {
		if i > 0 { // an earlier check may have formatted or generated tracked files
			if err := r.checker.Restore(); err != nil {
				return "", err
			}
		}
		printed, err := r.runCommand(ctx, r.site, r.checker, v.Config, subject, event.Check, command)
		output += r.Secrets.Scrub(fmt.Sprintf("$ %s\n%s\n", command, prompt.Excerpt(printed, longestOutput)))
		if err = cmp.Or(r.watchFlaky(v, tree, command, err), err); err != nil {
			return output, err
		}
	}
	return output, nil
}

// takeJob waits until [verify] jobs allows one more run of the checks.
func (r *runner) takeJob(ctx context.Context) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	r.aside(func() {
		select {
		case r.jobs <- struct{}{}:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	})
	return err
}

// watchFlaky remembers a check that failed, and reports one that has failed on
// the code that it now passes.
func (r *runner) watchFlaky(v *project.View, tree, command string, outcome error) error {
	const remembered = 40
	failed, isRed := errors.AsType[*failure](outcome)
	if isNews := isRed && !failed.exit.CannotRun() || outcome == nil && len(v.Ledger.Red) > 0; !isNews {
		return nil
	}
	code, err := r.Repo.Code(tree)
	key := project.Digest(append([]string{code, command}, v.Config.Verify.Setup...)...)
	if err != nil || isRed == slices.Contains(v.Ledger.Red, key) {
		return err
	}
	if isRed {
		v.Ledger.Red = append(v.Ledger.Red, key)
		return r.Note(func(l *ledger.Ledger) { l.Red = append(l.Red[max(0, len(l.Red)-remembered):], key) })
	}
	shown := r.shown(command)
	r.report(event.Flaky{Command: shown})
	r.summary.Flaky = append(r.summary.Flaky, shown)
	return r.Note(func(l *ledger.Ledger) {
		l.Red = slices.DeleteFunc(l.Red, func(other string) bool { return other == key })
		if !slices.Contains(l.Flaky, shown) {
			l.Flaky = append(l.Flaky, shown)
		}
	})
}

func (r *runner) prepare(ctx context.Context, at site.Site, worktree site.Worktree, c config.Config, subject, head, tree string) error {
	r.report(event.StepStarted{Step: event.Prepare})
	state := site.WorktreeState{Branch: r.Branch.Name, Head: head, Tree: tree, Copy: c.Git.Copy, Setup: c.Verify.Setup}
	return worktree.Prepare(state, func() error {
		for _, command := range c.Verify.Setup {
			if _, err := r.runCommand(ctx, at, worktree, c, subject, event.Setup, command); err != nil {
				return err
			}
		}
		return nil
	})
}

// runCommand runs one of the owner's commands.
func (r *runner) runCommand(ctx context.Context, at site.Site, worktree site.Worktree, c config.Config, subject string, step event.Step, command string) (output string, err error) {
	transcript := r.Store.Transcript(subject, string(step))
	r.report(event.StepStarted{Step: step, Command: command, Transcript: transcript.Path()})
	exit, err := at.Run(ctx, site.Command{
		Args: []string{"/bin/sh", "-c", command}, Dir: worktree.Dir(), Output: transcript, Timeout: c.Verify.Timeout,
		Env: []string{site.WorkerVariable + "=" + strconv.Itoa(r.number)},
	})
	output, path := transcript.Finish()
	if err != nil {
		return output, err
	}
	r.report(event.CommandEnded{Subject: subject, Step: step, Command: r.shown(command), Passed: exit.OK(), Transcript: path})
	if exit.OK() {
		return output, nil
	}
	if err := r.Machine.Room(); err != nil {
		return output, err
	}
	reason := fmt.Sprintf("the %s `%s` %s", step, r.shown(command), exit)
	return output, &failure{reason: reason, output: output, transcript: path, step: step, command: command, exit: exit}
}

func (r *runner) shown(command string) string {
	const longest = 200
	return planning.OneLine(r.Secrets.Scrub(command), longest)
}
