package loop

import (
	"context"
	"errors"
	"slices"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/loop/shell"
	"kelix/planning"
)

func (a *attempt) checks() []string {
	return slices.Concat(a.view.Config.Verify.Commands, a.task.Verify)
}

// check runs the checks on the candidate, unless they have passed on this
// very code: a move of the tip that touches only the plan changes none.
func (a *attempt) check(ctx context.Context) error {
	code, err := a.Repo.Code(a.candidate.Tree)
	if err != nil {
		return err
	}
	passed := project.Digest(append(a.checks(), code)...)
	if passed == a.candidate.Passed {
		return nil
	}
	output, err := a.runChecks(ctx, a.view, a.task.ID, a.candidate.Commit, a.checks())
	if err != nil {
		return a.blame(ctx, err)
	}
	if a.candidate.Passed = passed; a.level() >= planning.L2 {
		a.candidate.Review.Checked = output
	}
	return nil
}

// blame makes a fault of a failure that is not the candidate's doing: the
// set-up fails, or a check cannot start, on the tip as well.
func (a *attempt) blame(ctx context.Context, err error) error {
	failed, ok := errors.AsType[*failure](err)
	if !ok || !failed.isOfSetup(a.view.Config) {
		return err
	}
	var again []string
	if failed.step == event.Check {
		again = []string{failed.command}
	}
	_, err = a.runChecks(ctx, a.view, "tip", a.candidate.Base, again)
	onTip, ok := errors.AsType[*failure](err)
	switch {
	case ok && onTip.isOfSetup(a.view.Config):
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
	return f.step == event.Setup || f.exit.CannotRun() && !isToBeWritten
}

// checkTip runs checks on the branch as it stands, and returns the first that
// fails, or nil.
func (r *runner) checkTip(ctx context.Context, v *project.View, subject string, further ...string) (*failure, error) {
	_, failed, err := r.showTip(ctx, v, subject, further...)
	return failed, err
}

// showTip is checkTip with what the checks printed.
func (r *runner) showTip(ctx context.Context, v *project.View, subject string, further ...string) (output string, failed *failure, err error) {
	var checks []string
	for _, command := range slices.Concat(v.Config.Verify.Commands, further) {
		if !slices.Contains(checks, command) {
			checks = append(checks, command)
		}
	}
	output, err = r.runChecks(ctx, v, subject, v.Tip, checks)
	failed, ok := errors.AsType[*failure](err)
	switch {
	case !ok:
		return output, nil, err
	case failed.isOfSetup(v.Config):
		return output, nil, failed.asFault()
	}
	return output, failed, nil
}
