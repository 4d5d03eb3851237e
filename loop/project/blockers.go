package project

import (
	"fmt"
	"slices"

	"kelix/loop/ledger"
	"kelix/planning"
)

// Blockers returns all that needs the owner.
func (v *View) Blockers() []planning.Blocker {
	var blockers []planning.Blocker
	for _, problem := range planning.Errors(v.Config.Problems) {
		blockers = append(blockers, problem.Blocker())
	}
	if v.Breaker != nil {
		hint, command := "change the code, the plan or the config, or run kelix resume", "kelix resume"
		if hindered := v.Ledger.Hindered; v.Breaker.RedTip && hindered.Code != "" && hindered == v.Ledger.Tip.TipKey {
			hint, command = "change that key of [sandbox], or if a task is to mend this, run kelix resume", "kelix doctor"
		} else if v.Breaker.RedTip {
			hint = v.mendHint()
		}
		blockers = append(blockers, planning.Blocker{
			Kind:    planning.IsBreaker,
			Cause:   "the circuit breaker is open: " + v.Breaker.Reason,
			Hint:    hint + seeAlso(v.Breaker),
			Command: command,
		})
	}
	for _, task := range v.Plan.Tasks {
		if held := v.Held(task); held != nil {
			blockers = append(blockers, HoldBlocker(task, held))
		}
		if overlap := v.overlap(task); len(overlap) > 0 {
			blockers = append(blockers, planning.Blocker{
				Kind: planning.IsOverlap, Task: task.ID,
				Cause: fmt.Sprintf("%s passed its checks, but would overwrite your uncommitted %s", task.ID, planning.List(overlap)),
				Hint:  "commit, stash or move that; the next run lands the task with no new agent call",
			})
		}
	}
	if v.Config.Forge.IsOn {
		blockers = append(blockers, v.Ledger.Forge.Stuck...)
	}
	for _, b := range v.Stuck() {
		blockers = append(blockers, b.Blocker())
	}
	blockers = slices.Concat(blockers, v.planningBlockers(), v.explainLost(v.Plan.Blockers()))
	return append(blockers, v.GateBlockers()...)
}

// GateBlockers tells the owner what has been found to keep the active phase, or any later one, from closing.
func (v *View) GateBlockers() (blockers []planning.Blocker) {
	hasFailed := v.Gate != nil && v.Plan.Active != nil && v.Plan.Active.Complete
	if hasFailed && v.Gate.Unproved {
		for _, requirement := range v.Unproved(v.Plan.Active) {
			blockers = append(blockers, requirement.ProofBlocker())
		}
	} else if hasFailed {
		blockers = append(blockers, v.GateBlocker())
	}
	for _, broken := range v.Broken {
		if blocker := BrokenBlocker(broken); !hasFailed || blocker.Cause != v.Gate.Reason {
			blockers = append(blockers, blocker)
		}
	}
	return blockers
}

// GateBlocker tells the owner of the gate whose checks have failed.
func (v *View) GateBlocker() planning.Blocker {
	blocker := planning.Blocker{
		Kind:    planning.IsGate,
		Cause:   fmt.Sprintf("the gate of phase %s stays open: %s", v.Plan.Active.ID, v.Gate.Reason),
		Hint:    "add a task or a commit that mends it, or try it again with kelix resume" + seeAlso(v.Gate),
		Command: "kelix resume",
	}
	proposed := slices.DeleteFunc(v.Plan.Active.Proposed(), func(task *planning.TaskStatus) bool { return task.Proves() != nil })
	if v.Gate.IsOwners {
		blocker.Hint = "once that is done, run kelix resume"
	} else if len(proposed) > 0 {
		blocker.Command = planning.Command("approve", planning.IDs(proposed)...)
		blocker.Hint = "a fix is proposed: run " + blocker.Command + seeAlso(v.Gate)
	}
	return blocker
}

func seeAlso(failure *ledger.Failure) string {
	if failure.Transcript == "" {
		return ""
	}
	return "; the output is in " + failure.Transcript
}

// overlap returns the owner's files that keep a task's verified commit from landing.
func (v *View) overlap(task *planning.TaskStatus) []string {
	if candidate := v.Ledger.Task(task).Candidate; candidate != nil && task.State == planning.Ready {
		return candidate.Overlap
	}
	return nil
}
