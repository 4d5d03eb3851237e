package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/shell"
	"kelix/planning"
)

func (a *attempt) checks() []string {
	return slices.Concat(a.view.config.Verify.Commands, a.task.Verify)
}

// check runs the checks on the candidate, unless they have passed on this
// very code: a move of the tip that touches only the plan changes none.
func (a *attempt) check(ctx context.Context) error {
	code, err := a.parts.Repo.Code(a.candidate.Tree)
	if err != nil {
		return err
	}
	passed := digest(append(a.checks(), code)...)
	if passed == a.candidate.Passed {
		return nil
	}
	if err := a.runChecks(ctx, a.view.config, a.task.ID, a.candidate.Commit, a.checks()); err != nil {
		return a.blame(ctx, err)
	}
	a.candidate.Passed = passed
	return nil
}

// blame makes a fault of a failure that is not the candidate's doing: the
// set-up fails, or a check cannot start, on the tip as well.
func (a *attempt) blame(ctx context.Context, err error) error {
	failed, ok := errors.AsType[*failure](err)
	if !ok || !failed.isOfSetup(a.view.config) {
		return err
	}
	var again []string
	if failed.step == event.Check {
		again = []string{failed.command}
	}
	err = a.runChecks(ctx, a.view.config, "tip", a.candidate.Base, again)
	onTip, ok := errors.AsType[*failure](err)
	switch {
	case ok && onTip.isOfSetup(a.view.config):
		return onTip.asFault()
	case ok || err == nil:
		return failed
	}
	return err
}

// isOfSetup reports whether a failure, if it were the tip's, would be a fault
// of the set-up. A task's or requirement's own check may name a script that is
// yet to be written.
func (f *failure) isOfSetup(c config.Config) bool {
	isToBeWritten := !slices.Contains(c.Verify.Commands, f.command) && len(shell.Scripts(f.command)) > 0
	return f.step == event.Setup || f.exit.cannotRun() && !isToBeWritten
}

// checkTip runs checks on the branch as it stands, and returns the first that
// fails, or nil.
func (r *runner) checkTip(ctx context.Context, v *view, subject string, further ...string) (*failure, error) {
	var checks []string
	for _, command := range slices.Concat(v.config.Verify.Commands, further) {
		if !slices.Contains(checks, command) {
			checks = append(checks, command)
		}
	}
	err := r.runChecks(ctx, v.config, subject, v.Tip, checks)
	failed, ok := errors.AsType[*failure](err)
	switch {
	case !ok:
		return nil, err
	case failed.isOfSetup(v.config):
		return nil, failed.asFault()
	}
	return failed, nil
}

// The checker has its own worktree: a file that git ignores would otherwise
// let a candidate pass here and fail in every clone.
func (r *runner) runChecks(ctx context.Context, c config.Config, subject, commit string, checks []string) error {
	tree, err := r.parts.Repo.Tree(commit)
	if err != nil {
		return err
	}
	if err := r.prepare(ctx, r.checker, c, subject, commit, tree); err != nil {
		return err
	}
	for i, command := range checks {
		if i > 0 { // an earlier check may have formatted or generated tracked files
			if err := r.checker.Restore(); err != nil {
				return err
			}
		}
		if err := r.runCommand(ctx, r.checker, c, subject, event.Check, command); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) prepare(ctx context.Context, worktree Worktree, c config.Config, subject, head, tree string) error {
	r.report(event.StepStarted{Step: event.Prepare})
	state := WorktreeState{Branch: r.branch.Name, Head: head, Tree: tree, Copy: c.Git.Copy, Setup: c.Verify.Setup}
	return worktree.Prepare(state, func() error {
		for _, command := range c.Verify.Setup {
			if err := r.runCommand(ctx, worktree, c, subject, event.Setup, command); err != nil {
				return err
			}
		}
		return nil
	})
}

// runCommand runs one of the owner's commands.
func (r *runner) runCommand(ctx context.Context, worktree Worktree, c config.Config, subject string, step event.Step, command string) error {
	r.report(event.StepStarted{Step: step, Command: command})
	transcript := r.parts.Store.Transcript(subject, string(step))
	exit, err := r.parts.Shell.Run(ctx, Command{
		Args: []string{"/bin/sh", "-c", command}, Dir: worktree.Dir(), Output: transcript, Timeout: c.Verify.Timeout,
	})
	output, path := transcript.Finish()
	if err != nil {
		return err
	}
	shown := planning.OneLine(r.parts.Secrets.Scrub(command), 200)
	r.report(event.CommandEnded{Subject: subject, Step: step, Command: shown, Passed: exit.OK(), Transcript: path})
	if exit.OK() {
		return nil
	}
	reason := fmt.Sprintf("the %s `%s` %s", step, shown, exit)
	return &failure{reason: reason, output: output, transcript: path, step: step, command: command, exit: exit}
}
