package loop

import (
	"context"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// closePhase takes the active phase, whose work is all verified, through its gate.
func (r *runner) closePhase(ctx context.Context, v *project.View) error {
	phase := v.Plan.Active
	if passed, err := r.passesGate(ctx, v); err != nil || !passed {
		return err
	}
	if err := r.exchange(); err != nil {
		return err
	}
	var closed bool
	_, err := r.Update(func(now *project.View) (_ branch.Change, err error) {
		if closed, err = r.stillComplete(v, now); err != nil || !closed {
			return branch.Change{}, err // the next step looks again
		}
		now.Plan.CloseActive()
		return now.PlanCommit("close phase "+phase.ID, planning.PhaseTrailer(phase.Phase)), r.Reconcile(now, true)
	})
	if err != nil || !closed {
		return err
	}
	report := event.PhaseClosed{Phase: phase.ID, Title: phase.Title}
	r.summary.Closed = append(r.summary.Closed, report)
	r.report(report)
	return nil
}

// passesGate runs the active phase's checks, and then its review if one is due.
func (r *runner) passesGate(ctx context.Context, v *project.View) (bool, error) {
	phase, unreviewed := v.Plan.Active, v.Batch(v.Plan.Active)
	checked, err := r.Circumstances(v)
	if err != nil {
		return false, err
	}
	output, failed := unreviewed.Rounds.Checked, (*failure)(nil)
	if unreviewed.Rounds.Passed != checked {
		r.report(event.GateStarted{Phase: phase.ID})
		output, failed, err = r.showTip(ctx, v, "gate-"+phase.ID, phase.Checks()...)
	}
	switch {
	case err != nil:
		return false, err
	case failed != nil:
		r.report(event.GateFailed{Phase: phase.ID, Reason: failed.reason, Transcript: failed.transcript})
		return false, r.Note(func(l *ledger.Ledger) {
			l.Gate = &ledger.Failure{Circumstances: checked, Reason: failed.reason, Transcript: failed.transcript}
		})
	case unreviewed.IsDue():
		return r.reviewBatch(ctx, v, unreviewed.Checked(checked, output))
	}
	return true, nil
}

// stillComplete reports whether checks that passed in one view still speak
// for the active phase of another.
func (r *runner) stillComplete(checked, now *project.View) (bool, error) {
	active := now.Plan.Active
	if active == nil || !active.Complete || len(now.Batch(active).Tasks) > 0 || planning.PhaseTrailer(active.Phase) != planning.PhaseTrailer(checked.Plan.Active.Phase) {
		return false, nil
	}
	return r.SameCode(checked.Tip, now.Tip)
}
