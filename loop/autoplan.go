package loop

import (
	"context"
	"errors"

	"kelix/loop/ledger"
	"kelix/loop/project"
)

// planActive has the planner supply what the active phase lacks.
func (r *runner) planActive(ctx context.Context, v *project.View) error {
	const remembered = 20
	job := &planJob{runner: r, onFailure: func(spent int) error {
		return r.Note(func(l *ledger.Ledger) { l.Planning.Trying, l.Planning.Tries = v.PlanState(), spent })
	}}
	if v.Ledger.Planning.Trying == v.PlanState() {
		job.spentTries = v.Ledger.Planning.Tries
	}
	job.include(v, v.Plan.Active)
	record := ledger.Planning{States: append(v.Ledger.Planning.States, v.PlanState()), Basis: v.Basis(), Rounds: v.Rounds()}
	if job.gate != nil {
		record.Rounds++
	}
	err := job.run(ctx, v)
	if failed, ok := errors.AsType[*unusable](err); ok {
		record.Failed = failed.reason
	} else if err != nil {
		return err
	}
	record.States = record.States[max(0, len(record.States)-remembered):]
	return r.Note(func(l *ledger.Ledger) { l.Planning = record })
}
