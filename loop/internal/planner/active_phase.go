package planner

import (
	"context"

	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/project"
)

// PlanActive has the planner supply what the active phase lacks, and returns the new tasks.
func (p Planner) PlanActive(ctx context.Context, v *project.View) (added []string, err error) {
	const remembered = 20
	job := &planJob{Planner: p, onFailure: func(spent int) error {
		return p.Project.Note(func(l *ledger.Ledger) { l.Planning.Trying, l.Planning.Tries = v.PlanState(), spent })
	}}
	if v.Ledger.Planning.Trying == v.PlanState() {
		job.spentTries = v.Ledger.Planning.Tries
	}
	job.include(v, v.Plan.Active)
	record := ledger.Planning{States: append(v.Ledger.Planning.States, v.PlanState()), Basis: v.Basis(), Rounds: v.Rounds()}
	if job.gate != nil {
		record.Rounds++
	}
	if err := job.run(ctx, v); role.IsUnusable(err) {
		record.Failed = err.Error()
	} else if err != nil {
		return nil, err
	}
	record.States = record.States[max(0, len(record.States)-remembered):]
	return job.planned.Tasks, p.Project.Note(func(l *ledger.Ledger) { l.Planning = record })
}
