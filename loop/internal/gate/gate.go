// Package gate judges work that has landed: it closes phases, has batches of tasks
// reviewed, and lets the owner vouch for work done by hand.
package gate

import (
	"context"
	"maps"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/internal/check"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/review"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// Plan is where the gate's receipts are written.
type Plan interface {
	Update(edit func(*project.View) (branch.Change, error)) (*project.View, error)
	Reconcile(v *project.View, writing bool) error
	Note(update func(*ledger.Ledger)) error
	Circumstances(v *project.View) (string, error)
	ClosedKey(v *project.View) (string, error)
	AppendTask(v *project.View, text string) (*planning.TaskStatus, error)
	SameCode(a, b string) (bool, error)
	CloseBatch(b project.Batch, review planning.Review) error
	SendBack(subject string, choose func(*project.View) []planning.Reopening) (ids []string, err error)
}

// Gate is for use while no task runs, since what one lands would void its checks.
type Gate struct {
	Plan     Plan
	Checker  check.Checker
	Reviewer review.Reviewer
	Prover   proof.Prover
	// Commit and Land put acceptance tests on the branch.
	Commit func(tree, message string, parents ...string) (string, error)
	Land   func(base, commit string) error
	// SyncRemote takes in what other clones have landed meanwhile.
	SyncRemote func() error
	Report     func(event.Event)
}

// ClosePhase takes the active phase, whose work is all verified, through its gate.
func (g Gate) ClosePhase(ctx context.Context, v *project.View) error {
	phase := v.Plan.Active
	if passed, err := g.passes(ctx, v); err != nil || !passed {
		return err
	}
	proofs, proved, err := g.proveRequirements(ctx, v)
	if err == nil {
		err = g.SyncRemote()
	}
	if err != nil {
		return err
	}
	if unproved := slices.DeleteFunc(v.Unproved(phase), func(r *planning.RequirementStatus) bool { return slices.Contains(proved, r.ID) }); len(unproved) > 0 {
		return g.askForProof(v, proofs, unproved)
	}
	var isClosed bool
	_, err = g.Plan.Update(func(now *project.View) (_ branch.Change, err error) {
		if isClosed, err = g.isStillComplete(v, now); err != nil || !isClosed {
			return branch.Change{}, err // the next step looks again
		}
		removals := now.AcceptanceRemovals()
		now.Plan.CloseActive()
		change := now.PlanCommit("close phase "+phase.ID, append([]string{planning.PhaseTrailer(phase.Phase)}, proofs...)...)
		change.Edits = removals
		return change, g.Plan.Reconcile(now, true)
	})
	if err != nil || !isClosed {
		return err
	}
	g.Report(event.PhaseClosed{Phase: phase.ID, Title: phase.Title})
	return g.noteClosed(v, ledger.Closed{})
}

// passes runs the checks of the closed requirements and of the active phase, and then its review if one is due.
func (g Gate) passes(ctx context.Context, v *project.View) (_ bool, err error) {
	phase, unreviewed := v.Plan.Active, v.Batch(v.Plan.Active)
	if problem := v.AcceptanceProblem(); problem != "" {
		return false, g.noteFailure(v, ledger.Failure{Reason: problem, IsOwners: true})
	}
	if v.ClosedUnchecked {
		if v.Broken, err = g.checkClosed(ctx, v); err != nil {
			return false, err
		}
	}
	if len(v.Broken) > 0 {
		return false, g.noteFailure(v, ledger.Failure{Reason: project.BrokenBlocker(v.Broken[0]).Cause, Transcript: v.Broken[0].Transcript})
	}
	checked, err := g.Plan.Circumstances(v)
	result, isStepOver := check.Result{Printed: unreviewed.Rounds.Checked}, false
	if err == nil && unreviewed.Rounds.Passed != checked {
		g.Report(event.GateStarted{Phase: phase.ID})
		result, isStepOver, err = g.checkWithAcceptance(ctx, v)
	}
	switch failed := result.Failed; {
	case err != nil || isStepOver:
		return false, err
	case failed != nil:
		return false, g.noteFailure(v, ledger.Failure{Reason: failed.Reason, Transcript: failed.Transcript})
	case unreviewed.IsDue():
		return g.reviewBatch(ctx, v, unreviewed.Checked(checked, result.Printed))
	}
	return true, nil
}

// noteFailure keeps the gate from running again until something has changed.
func (g Gate) noteFailure(v *project.View, failure ledger.Failure) (err error) {
	g.Report(event.GateFailed{Phase: v.Plan.ActiveID(), Reason: failure.Reason, Transcript: failure.Transcript})
	if failure.Circumstances, err = g.Plan.Circumstances(v); err != nil {
		return err
	}
	return g.Plan.Note(func(l *ledger.Ledger) { l.Gate = &failure })
}

// isStillComplete reports whether checks that passed in one view still speak
// for the active phase of another.
func (g Gate) isStillComplete(checked, now *project.View) (bool, error) {
	active := now.Plan.Active
	if active == nil || !active.Complete || len(now.Batch(active).Tasks) > 0 || planning.PhaseTrailer(active.Phase) != planning.PhaseTrailer(checked.Plan.Active.Phase) {
		return false, nil
	}
	if !maps.Equal(checked.Acceptance().Files(), now.Acceptance().Files()) {
		return false, nil
	}
	return g.Plan.SameCode(checked.Tip, now.Tip)
}
