package gate

import (
	"context"

	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
)

// CheckClosed runs the checks of the closed phases' requirements on the tip, and notes those that fail.
func (g Gate) CheckClosed(ctx context.Context, v *project.View) (broken []ledger.Broken, err error) {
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
	return broken, g.noteClosed(v, broken)
}

func (g Gate) noteClosed(v *project.View, broken []ledger.Broken) error {
	key, err := g.Plan.ClosedKey(v)
	if err != nil {
		return err
	}
	return g.Plan.Note(func(l *ledger.Ledger) { l.Closed = ledger.Closed{Key: key, Broken: broken} })
}
