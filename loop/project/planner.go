package project

import (
	"fmt"
	"slices"

	"kelix/loop/config"
	"kelix/planning"
)

// mostRounds bounds a planner and an executor that, with no approval between
// them, keep failing one gate.
const mostRounds = 3

// NeedsPlanning reports whether only new tasks can take the active phase further.
func (v *View) NeedsPlanning() bool {
	active := v.Plan.Active
	if active == nil {
		return false
	}
	awaitsFix := slices.ContainsFunc(active.Proposed(), func(task *planning.TaskStatus) bool { return task.ByRunner && task.Proves() == nil })
	return active.HasGap() || active.Complete && v.Gate != nil && !v.Gate.IsOwners && !awaitsFix
}

// IsPlannersTurn is asked when nothing else can run. What looks like a gap in a
// plan with errors may be one of the errors.
func (v *View) IsPlannersTurn() bool {
	return v.Config.Autonomy.Plan && v.Breaker == nil && v.NeedsPlanning() && len(planning.Errors(v.Plan.Problems)) == 0 &&
		!slices.Contains(v.Ledger.Planning.States, v.PlanState()) && v.Rounds() < mostRounds
}

// Basis identifies the active phase and the tasks that the owner wrote.
func (v *View) Basis() string {
	parts := []string{v.Config.Source, v.Plan.ActiveID()}
	for _, task := range v.Plan.Tasks {
		if !task.ByRunner {
			parts = append(parts, task.Brief())
		}
	}
	return Digest(parts...)
}

// Rounds counts the planner's fixes for one gate since the owner last had a hand in the plan.
func (v *View) Rounds() int {
	if v.Config.Autonomy.Level != config.High || v.Ledger.Planning.Rounds == 0 || v.Plan.Active.HasGap() || v.Ledger.Planning.Basis != v.Basis() {
		return 0
	}
	return v.Ledger.Planning.Rounds
}

// planningBlockers says why the loop does not plan what it otherwise would.
func (v *View) planningBlockers() []planning.Blocker {
	record := v.Ledger.Planning
	if len(record.States) == 0 || !v.NeedsPlanning() {
		return nil
	}
	plan := planning.Command("plan --phase", v.Plan.ActiveID())
	blocker := planning.Blocker{Hint: "see kelix log planner; add tasks by hand, or try again with " + plan, Command: plan}
	switch {
	case record.Failed != "" && record.States[len(record.States)-1] == v.PlanState():
		blocker.Cause = fmt.Sprintf("the planner could not plan phase %s: %s", v.Plan.ActiveID(), record.Failed)
	case v.Rounds() >= mostRounds:
		blocker.Cause = fmt.Sprintf("%d rounds of planned fixes have not got phase %s through its gate", mostRounds, v.Plan.ActiveID())
	default:
		return nil
	}
	return []planning.Blocker{blocker}
}
