package web

import (
	"kelix/loop/project"
	"kelix/planning"
)

// decision is what the owner has said of a task's work, and what keeps them from saying more.
type decision struct {
	Approved bool   `json:"approved"` // and not yet landed
	Rejected string `json:"rejected"` // their reason
	// MustLook is set if a change is held in place of a rejected one, and has not been shown.
	MustLook bool `json:"must_look"`
	// Obstacle says why a blocked task would not run if it were retried.
	Obstacle string `json:"obstacle"`
}

// decisionsOf leaves out the tasks of which there is nothing to say.
func decisionsOf(v *project.View) map[string]decision {
	decisions := map[string]decision{}
	for _, task := range v.Plan.Tasks {
		if d := decisionOf(v, task); d != (decision{}) {
			decisions[task.ID] = d
		}
	}
	return decisions
}

func decisionOf(v *project.View, task *planning.TaskStatus) decision {
	if task.State == planning.Verified {
		return decision{}
	}
	record := v.Ledger.Task(task)
	return decision{
		Approved: record.Candidate != nil && record.Candidate.Review.Approved, Rejected: record.Rejected,
		MustLook: record.Rejected != "" && v.IsHeld(task) && v.RequireShown(task, "") != nil, Obstacle: obstacleOf(v, task),
	}
}

func obstacleOf(v *project.View, task *planning.TaskStatus) string {
	switch {
	case task.Parked:
		return task.Errors()[0].String()
	case task.State != planning.Blocked && task.State != planning.Reverted:
		return ""
	}
	retried := *task
	retried.State = planning.Ready
	return v.OverBudget(&retried)
}
