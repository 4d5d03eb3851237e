// Package gate judges work that has landed: it closes phases, has batches of tasks
// reviewed, and lets the owner vouch for work done by hand.
package gate

import (
	"context"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/internal/check"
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
	SameCode(a, b string) (bool, error)
	CloseBatch(b project.Batch, review planning.Review) error
	SendBack(subject string, choose func(*project.View) []planning.Reopening) (ids []string, err error)
}

// Gate is for use while no task runs, since what one lands would void its checks.
type Gate struct {
	Plan     Plan
	Checker  check.Checker
	Reviewer review.Reviewer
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
	if err := g.SyncRemote(); err != nil {
		return err
	}
	var isClosed bool
	_, err := g.Plan.Update(func(now *project.View) (_ branch.Change, err error) {
		if isClosed, err = g.isStillComplete(v, now); err != nil || !isClosed {
			return branch.Change{}, err // the next step looks again
		}
		now.Plan.CloseActive()
		return now.PlanCommit("close phase "+phase.ID, planning.PhaseTrailer(phase.Phase)), g.Plan.Reconcile(now, true)
	})
	if err == nil && isClosed {
		g.Report(event.PhaseClosed{Phase: phase.ID, Title: phase.Title})
	}
	return err
}

// passes runs the active phase's checks, and then its review if one is due.
func (g Gate) passes(ctx context.Context, v *project.View) (bool, error) {
	phase, unreviewed := v.Plan.Active, v.Batch(v.Plan.Active)
	checked, err := g.Plan.Circumstances(v)
	result := check.Result{Printed: unreviewed.Rounds.Checked}
	if err == nil && unreviewed.Rounds.Passed != checked {
		g.Report(event.GateStarted{Phase: phase.ID})
		result, err = g.Checker.OnTip(ctx, v, "gate-"+phase.ID, phase.Checks()...)
	}
	switch failed := result.Failed; {
	case err != nil:
		return false, err
	case failed != nil:
		g.Report(event.GateFailed{Phase: phase.ID, Reason: failed.Reason, Transcript: failed.Transcript})
		return false, g.Plan.Note(func(l *ledger.Ledger) {
			l.Gate = &ledger.Failure{Circumstances: checked, Reason: failed.Reason, Transcript: failed.Transcript}
		})
	case unreviewed.IsDue():
		return g.reviewBatch(ctx, v, unreviewed.Checked(checked, result.Printed))
	}
	return true, nil
}

// isStillComplete reports whether checks that passed in one view still speak
// for the active phase of another.
func (g Gate) isStillComplete(checked, now *project.View) (bool, error) {
	active := now.Plan.Active
	if active == nil || !active.Complete || len(now.Batch(active).Tasks) > 0 || planning.PhaseTrailer(active.Phase) != planning.PhaseTrailer(checked.Plan.Active.Phase) {
		return false, nil
	}
	return g.Plan.SameCode(checked.Tip, now.Tip)
}
