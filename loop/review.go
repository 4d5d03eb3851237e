package loop

import (
	"context"
	"strings"

	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// expectedReview returns what the receipt says if the candidate lands from here.
func (a *attempt) expectedReview() planning.Review {
	review := planning.Review{Level: a.level(), Verdict: planning.Accept, Approved: a.level() == planning.L3 || a.candidate.Review.Approved}
	switch {
	case a.candidate.Review.Approved && !a.candidate.Review.Accepted:
		review.Level, review.Verdict = max(review.Level, planning.L2), planning.NoVerdict
	case review.Level == planning.L1:
		review.Verdict = planning.PendingVerdict
	case review.Level == planning.L0:
		return planning.Review{}
	}
	return review
}

func (a *attempt) isJudged() bool {
	state := a.candidate.Review
	return state.Accepted || state.Approved || state.Unusable > 0
}

func (a *attempt) awaitsReview() bool {
	state := a.candidate.Review
	return a.level() >= planning.L2 && !state.Accepted && !state.Approved && state.Unusable < project.ConsultTries
}

// review has a fresh reviewer judge a candidate that has passed its checks.
func (a *attempt) review(ctx context.Context) error {
	state := &a.candidate.Review
	if !a.awaitsReview() {
		return nil
	}
	if a.car != nil {
		return errRestack // its level has risen on the way, and the train does not wait
	}
	if err := a.keep(); err != nil {
		return err
	}
	verdict, err := a.askReviewer(ctx, a.view, hearing{
		consultation: consultation{
			title: "review " + a.task.ID, task: a.task, phase: a.task.Phase, at: a.candidate.Changes, spent: state.Unusable,
			onFailure: func(spent int) error {
				state.Unusable = spent
				return a.keep()
			},
		},
		tasks: []*planning.TaskStatus{a.task}, work: []ledger.Changes{a.candidate.Changes},
		input: prompt.Review{Checked: state.Checked, Raised: a.record.Raised, Summary: a.candidate.Summary, Earlier: a.earlierFindings()},
	})
	switch {
	case isUnusable(err):
		return nil // the hold that follows leaves it to the owner
	case err != nil:
		return err
	case verdict.accepted:
		state.Accepted = true
		return a.keep()
	}
	if critical := verdict.critical(); critical != "" {
		a.record.Upheaval = criticalUpheaval + critical
	}
	a.claimed = false
	return &failure{reason: reworkReason + verdict.text(), output: verdict.list()}
}

const (
	reworkReason     = "the reviewer asks for rework: "
	criticalUpheaval = "is reworked for a critical finding: "
)

func (a *attempt) earlierFindings() string {
	if strings.HasPrefix(a.record.Reason, reworkReason) || a.record.Reason == project.RejectedReason {
		return a.record.Output
	}
	return ""
}
