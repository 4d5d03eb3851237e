package attempt

import (
	"cmp"
	"context"
	"strings"

	"kelix/loop/internal/check"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/review"
	"kelix/loop/internal/role"
	"kelix/loop/internal/train"
	"kelix/loop/ledger"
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

func (v Verifier) prove(ctx context.Context, a *Attempt) error {
	if !a.awaitsProof() {
		return nil
	}
	err := v.Prover.Prove(ctx, a.View.Config, a.Task, a.candidate.Changes)
	a.candidate.Proved = err == nil
	return err
}

// check does not run again after a move of the tip that touches only the plan.
func (v Verifier) check(ctx context.Context, a *Attempt) error {
	settings, commands := a.View.Config, a.View.Checks(a.Task)
	key, err := v.Checker.Key(settings, a.candidate.Tree, commands)
	if err != nil || key == a.candidate.Passed {
		return err
	}
	result, err := v.Checker.Run(ctx, settings, a.Task.ID, a.candidate.Commit, commands)
	switch {
	case err != nil:
		return err
	case result.Failed != nil:
		return v.Checker.Blame(ctx, settings, result.Failed, a.candidate.Base)
	}
	if a.candidate.Passed = key; a.level() >= planning.L2 {
		a.candidate.Review.Checked = result.Printed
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
		Tasks: []*planning.TaskStatus{a.Task}, Work: []ledger.Changes{a.candidate.Changes},
		Input: prompt.Review{Checked: state.Checked, Raised: a.Record.Raised, Summary: a.candidate.Summary, Earlier: earlier},
	})
	if err != nil {
		return err
	}
	if state.Accepted = verdict.Accepted; state.Accepted {
		return v.Recorder.keep(a)
	}
	a.Record.Upheaval, a.isClaimed = cmp.Or(verdict.RecheckReason(), a.Record.Upheaval), false
	return verdict.Failure()
}
