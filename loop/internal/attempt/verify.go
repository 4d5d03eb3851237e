package attempt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"kelix/loop/internal/check"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/review"
	"kelix/loop/internal/role"
	"kelix/loop/internal/train"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// Verifier finds out whether a candidate may land. No step is done twice for the same work.
type Verifier struct {
	Prover   proof.Prover
	Checker  check.Checker
	Reviewer review.Reviewer
	Recorder Recorder
}

// check does not run again after a move of the tip that touches only the plan.
func (v Verifier) check(ctx context.Context, a *Attempt) error {
	settings := a.scope().Narrow(a.checkSettings())
	commands := slices.Concat(settings.Verify.Commands, a.Task.Verify)
	v.Checker.Shell.Scope = a.scope()
	key, err := v.Checker.Key(settings, a.candidate.Tree, commands)
	if err != nil || key == a.candidate.Passed && !a.awaitsProof() {
		return err
	}
	result, err := v.Checker.RunTwice(ctx, settings, a.Task.ID, a.candidate.Commit, commands)
	switch a.checked = result.Ran; {
	case err != nil:
		return err
	case result.Failed != nil:
		return v.Checker.Blame(ctx, settings, result.Failed, a.candidate.Base)
	}
	if a.candidate.Passed = key; a.level() >= planning.L2 || a.awaitsProof() { // which may raise its level
		a.candidate.Review.Checked = result.Printed
	}
	if a.noteFlaky(result.Ran) && a.slot != nil {
		return train.ErrRestack // for a commit whose receipts say so
	}
	return nil
}

// review has a reviewer, and then the owner, judge a candidate whose level asks for that.
func (v Verifier) review(ctx context.Context, a *Attempt) error {
	if a.awaitsReview() {
		if a.slot != nil {
			return train.ErrRestack // its level has risen on the way, and the train does not wait
		}
		if err := v.askReviewer(ctx, a); err != nil && !role.IsUnusable(err) {
			return err
		}
	}
	if a.candidate.Review.Held = a.awaitsOwner(); a.candidate.Review.Held {
		return &outcome.Failure{Ending: outcome.Held, Reason: project.HoldReason(a.candidate.Review)}
	}
	return nil
}

func (v Verifier) askReviewer(ctx context.Context, a *Attempt) error {
	if err := v.Recorder.keep(a); err != nil {
		return err
	}
	state, earlier := &a.candidate.Review, ""
	if strings.HasPrefix(a.Record.Reason, review.ReworkReason) || a.Record.Reason == project.RejectedReason {
		earlier = a.Record.Output
	}
	verdict, err := v.Reviewer.Review(ctx, a.View, review.Request{
		Request: role.Request{
			Title: "review " + a.Task.ID, Task: a.Task, Phase: a.Task.Phase, At: a.candidate.Changes, Spent: state.Unusable,
			OnFailure: func(spent int) error {
				state.Unusable = spent
				return v.Recorder.keep(a)
			},
		},
		Tasks: []*planning.TaskStatus{a.Task}, Work: a.candidate.Changes,
		Input: prompt.Review{Checked: state.Checked, Raised: a.Record.Raised, Summary: a.candidate.Summary, Earlier: earlier, ChangedTests: state.ChangedTests, Proof: a.candidate.Proof},
	})
	if err != nil {
		return err
	}
	if state.Accepted = verdict.Accepted; !state.Accepted && state.ChangesProof != "" {
		const longestFindings = 600
		state.Refused = planning.OneLine(verdict.Text(), longestFindings)
	}
	if state.Accepted || state.Refused != "" {
		a.setConcerns(verdict.Concerns(planning.Finding), planning.Finding)
		return v.Recorder.keep(a)
	}
	a.Record.Upheaval, a.isClaimed = cmp.Or(verdict.RecheckReason(), a.Record.Upheaval), false
	return verdict.Failure()
}
