// Package attempt is one try at one task: a fresh agent's work, taken through the
// guards, the checks, its proof and any review to the branch.
package attempt

import (
	"context"
	"errors"
	"fmt"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/internal/budget"
	"kelix/loop/internal/check"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/role"
	"kelix/loop/internal/train"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// Steps are the parts of an attempt, with one worker's worktrees and git handles.
type Steps struct {
	Executor  Executor
	Guard     Guard
	Committer Committer
	Verifier  Verifier
	Lander    Lander
	Recorder  Recorder
}

// Run takes an attempt to its end, and records that.
func (s Steps) Run(ctx context.Context, a *Attempt) Result {
	var err error
	if a.Record.Candidate == nil {
		err = s.Executor.makeCandidate(ctx, a)
	} else {
		a.resume()
	}
	if err == nil {
		err = s.deliver(ctx, a)
	}
	result := s.Recorder.finish(a, err)
	if result.HasCalled = a.Reservation != nil; result.Failure != nil && result.Failure.Ending == outcome.Failed {
		result.QuickFailure = a.quickFailure
	}
	return result
}

func (s Steps) deliverOnce(ctx context.Context, a *Attempt) error {
	if err := s.Guard.inspect(a); err != nil {
		return err
	}
	ctx, err := s.Lander.joinTrain(ctx, a)
	if err != nil {
		return err
	}
	if err := s.Committer.commit(ctx, a); err != nil {
		return err
	}
	if err := s.Verifier.check(ctx, a); err != nil {
		return err
	}
	if err := s.Verifier.prove(ctx, a); err != nil {
		return err
	}
	if err := s.Verifier.review(ctx, a); err != nil {
		return err
	}
	return s.Lander.land(a)
}

// deliver starts again each time that the tip has moved or the train is restacked.
func (s Steps) deliver(ctx context.Context, a *Attempt) error {
	const mostMoves = 10
	if err := s.Lander.Branch.CatchUp(a.Task.ID); err != nil {
		return err
	}
	for moves := 0; ; {
		err := s.deliverOnce(ctx, a)
		if errors.Is(err, branch.ErrMoved) {
			if moves++; moves < mostMoves {
				continue
			}
			err = fault.New(fault.Later, fmt.Sprintf("%s moves faster than %s can be checked", a.Branch, a.Task.ID), "the work is kept for the next run")
		}
		if err = leaveTrain(ctx, a, err); !errors.Is(err, train.ErrRestack) {
			return err
		}
	}
}

// Attempt is what the steps hand on to each other.
type Attempt struct {
	View   role.View
	Branch string
	Task   *planning.TaskStatus
	Record ledger.Task
	Stakes Stakes
	// IsToBeMerged is set if the work lands beside the base.
	IsToBeMerged bool
	// Onto is the commit that the work is for, if that is not the branch's tip.
	Onto string
	// Rework is what people and CI have said of the task's open request.
	Rework []string
	// RedTip is how the checks fail without any work, if they do.
	RedTip *ledger.RedTip
	// CandidateRef keeps the candidate from git gc.
	CandidateRef string
	// Reservation is the executor's. An attempt that goes on with a kept candidate has none.
	Reservation *budget.Reservation
	// Documents are the files that the task names and only the owner's checkout has, by path.
	Documents map[string]string
	// AgentEnded is called when an executor has ended, in whatever way.
	AgentEnded func()

	dropped      []string        // the junk that the candidate was rid of
	ignored      func() []string // waits for what the agent wrote and git ignores
	candidate    ledger.Candidate
	changed      []string // its paths
	quickFailure *ledger.QuickFailure
	checked      []*check.Command // the runs of its last checks
	slot         *train.Slot      // while it has a place in the merge train
	// unstacked is the candidate as it joined the train. Stacking can swallow a change
	// that one ahead makes too, so each stacking starts from this.
	unstacked  ledger.Changes
	isClaimed  bool // the agent says that it is done
	wasLanding bool // a landing may have begun, in this run or an earlier one
}

// Candidate returns the work as it stands.
func (a *Attempt) Candidate() ledger.Candidate { return a.candidate }

// Number counts from 1.
func (a *Attempt) Number() int { return a.Record.Failed + 1 }

// resume goes on with a candidate that an earlier run could not land.
func (a *Attempt) resume() {
	if a.candidate, a.wasLanding = *a.Record.Candidate, true; a.candidate.Arrived != nil {
		a.rebase(a.work())
	}
}

// work returns the candidate's own changes, also if the tip has them already.
func (a *Attempt) work() ledger.Changes {
	if a.candidate.Arrived != nil {
		return *a.candidate.Arrived
	}
	return a.candidate.Changes
}

func (a *Attempt) rebase(changes ledger.Changes) {
	a.candidate.Changes, a.candidate.Commit, a.candidate.Arrived = changes, "", nil
}

func (a *Attempt) scope() check.Scope {
	return check.Scope{Task: a.Task.ID, Base: a.candidate.Base, Changed: a.changed}
}

func (a *Attempt) level() planning.Level {
	return (&project.View{Config: a.View.Config}).Level(a.Task, a.Record)
}

func (a *Attempt) awaitsReview() bool {
	state := a.candidate.Review
	return a.level() >= planning.L2 && !state.Accepted && !state.Approved && state.Refused == "" && state.Unusable < project.ConsultTries
}

func (a *Attempt) awaitsOwner() bool { return project.AwaitsOwner(a.level(), a.candidate.Review) }

// awaitsJudgement reports whether anything but the checks has yet to look at the diff.
func (a *Attempt) awaitsJudgement() bool {
	return a.awaitsProof() || a.awaitsReview() || a.awaitsOwner()
}
