package gate

import (
	"context"

	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
)

// CheckClosed is for a run with nothing else to do. A set-up that fails is no reason to fail that, nor to try on every tick.
func (g Gate) CheckClosed(ctx context.Context, v *project.View) error {
	_, err := g.checkClosed(ctx, v)
	if !fault.Is(err, fault.Setup) {
		return err
	}
	g.Report(event.Notice{Text: "the closed requirements were not checked again: " + err.Error()})
	return g.noteClosed(v, ledger.Closed{CouldNotRun: true})
}

// checkClosed runs the checks of the closed phases' requirements on the tip, and notes those that fail.
func (g Gate) checkClosed(ctx context.Context, v *project.View) (broken []ledger.Broken, err error) {
	g.Report(event.TipCheckStarted{Commit: v.Tip})
	for _, requirement := range v.Plan.ClosedWithChecks() {
		result, err := g.Checker.RunTwice(ctx, v.Config, "closed-"+requirement.ID, v.Tip, requirement.Verify)
		switch failed := result.Failed; {
		case err != nil:
			return nil, err
		case failed.IsSetup():
			return nil, failed.Fault()
		case failed != nil:
			broken = append(broken, ledger.Broken{Requirement: requirement.ID, Phase: requirement.PhaseID(), Reason: failed.Reason, Transcript: failed.Transcript})
		}
	}
	return broken, g.noteClosed(v, ledger.Closed{Broken: broken})
}

func (g Gate) noteClosed(v *project.View, closed ledger.Closed) (err error) {
	if closed.Key, err = g.Plan.ClosedKey(v); err != nil {
		return err
	}
	return g.Plan.Note(func(l *ledger.Ledger) { l.Closed = closed })
}
