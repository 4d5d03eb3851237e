package attempt

import (
	"cmp"
	"context"
	"strings"

	"kelix/loop/event"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/train"
	"kelix/loop/ledger"
)

// Branch is what a worker asks of the scheduler, which alone moves the branch.
type Branch interface {
	// CatchUp brings the tip up to what other clones have published.
	CatchUp(task string) error
	// Land puts a commit on the branch, or returns branch.ErrMoved if that has left the base.
	Land(task, base, commit string) error
}

// Lander takes a candidate through the merge train to the branch.
type Lander struct {
	Repo interface {
		Tip(branch string) (string, error)
		Tree(commit string) (string, error)
		Code(treeish string) (string, error)
		Replay(changes ledger.Changes, onto string) (tree string, err error)
	}
	Train  *train.Train
	Branch Branch
	Guard  Guard
	Report func(event.Event)
}

// joinTrain moves the candidate onto the end of the train, and returns the context for
// its checks. One that has yet to be proved or reviewed would hold the train up, and goes
// onto the tip instead.
func (l Lander) joinTrain(ctx context.Context, a *Attempt) (_ context.Context, err error) {
	switch {
	case a.slot != nil:
		return a.slot.Context, l.followTip(a)
	case a.awaitsJudgement():
		return ctx, l.replay(a, "")
	}
	var onto string
	a.unstacked = a.work()
	if a.slot, onto, err = l.Train.Join(ctx); err != nil {
		return ctx, err
	}
	return a.slot.Context, l.replay(a, onto)
}

// followTip is for the first in the train, when the tip has moved under it. A move that
// leaves the code as it was leaves the checks of those behind it valid.
func (l Lander) followTip(a *Attempt) error {
	before, err := l.Repo.Code(a.candidate.Tree)
	if err = cmp.Or(err, l.replay(a, "")); err != nil {
		return err
	}
	after, err := l.Repo.Code(a.candidate.Tree)
	if after != before {
		a.slot.DropFollowers()
	}
	return err
}

// replay moves the candidate onto a commit, or with "" onto the tip.
func (l Lander) replay(a *Attempt, onto string) (err error) {
	conflict := &outcome.Failure{Ending: outcome.Conflict, Reason: "the branch has changed the same lines meanwhile"}
	if onto = cmp.Or(onto, a.Onto); onto == "" {
		if onto, err = l.Repo.Tip(a.Branch); err != nil || onto == "" {
			return cmp.Or[error](err, conflict) // the next reading says that the branch is gone
		}
	}
	if onto == a.candidate.Base {
		return nil
	}
	work := a.work()
	tree, err := l.Repo.Replay(work, onto)
	if err != nil {
		return err
	}
	ontoTree, err := l.Repo.Tree(onto)
	if err != nil {
		return err
	}
	// A change that is there already is the candidate's own if that was on its way there,
	// and nobody has yet to judge its diff.
	hasArrived := tree == ontoTree && !a.Task.Recheck
	if tree == "" || hasArrived && (!a.wasLanding || a.awaitsJudgement()) {
		return conflict
	}
	if a.rebase(ledger.Changes{Base: onto, Tree: tree}); hasArrived {
		a.candidate.Arrived = &work
	}
	return l.Guard.inspect(a) // git follows renames, so the change may be in other files now
}

// land has the branch fast-forwarded to the commit that was checked.
func (l Lander) land(a *Attempt) error {
	l.Report(event.StepStarted{Step: event.Land})
	if a.slot == nil {
		return train.ErrRestack // its proof and its review are done, so now it can join
	}
	if err := a.slot.AwaitFront(); err != nil {
		return err
	}
	a.wasLanding = true
	if err := l.Branch.Land(a.Task.ID, a.candidate.Base, a.candidate.Commit); err != nil {
		return err
	}
	// The run's summary outlives the text of the backlog that these are cut from.
	landed := event.Landed{Task: strings.Clone(a.Task.ID), Title: strings.Clone(a.Task.Title), Commit: a.candidate.Commit, IsForRequest: a.View.Config.Forge.IsOn}
	if proof := a.candidate.Proof; proof != nil {
		landed.Grade, landed.Proof = string(proof.Grade), proof.String()
	}
	l.Report(landed)
	return nil
}

// leaveTrain returns the candidate's result if that is its own doing, and else has it join again.
func leaveTrain(ctx context.Context, a *Attempt, result error) error {
	slot := a.slot
	if a.slot = nil; slot == nil || slot.Leave(result == nil) {
		return result
	}
	if a.rebase(a.unstacked); outcome.IsSiteLost(result) {
		return result
	}
	return cmp.Or(context.Cause(ctx), train.ErrRestack)
}
