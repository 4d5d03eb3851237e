package project

import (
	"fmt"
	"slices"
	"time"

	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/planning"
)

// Reached reports whether a cap is used up; 0 is no cap.
func Reached[N int | float64](used, limit N) bool { return limit > 0 && used >= limit }

// OverBudget returns why a task may cost no more, or "".
func (v *View) OverBudget(task *planning.TaskStatus) string {
	limit := v.Config.Budget.TaskUSD
	if limit == 0 || task.State != planning.Ready || v.Ledger.Task(task).Candidate != nil || v.IsOffered(task) || !Reached(v.Account.Task(task).Charged(), limit) {
		return ""
	}
	return fmt.Sprintf("it has cost $%.4g, and its budget is $%g; raise [budget] per_task_usd to go on", v.Account.Task(task).Charged(), limit)
}

// ExecutorChoice returns the model or profile of a task's next attempt, or "" for the executor's own.
func (v *View) ExecutorChoice(task *planning.TaskStatus) string {
	return v.Config.ExecutorChoice(task.OwnersModel(), v.Ledger.Task(task).Failed)
}

// taskModels lists the models that open tasks name.
func taskModels(plan *planning.Plan) (models []string) {
	for _, task := range plan.Tasks {
		if model := task.OwnersModel(); model != "" && !task.State.Finished() && !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	return models
}

// Available returns the first agent of a role's that may be called now,
// or else how long none may. Those in limited count as limited whatever the time,
// and reserved calls count as made.
func (p *Project) Available(v *View, role config.Role, now time.Time, limited map[string]bool, reserved int) (config.Agent, *ledger.Limit) {
	expected := v.Account
	expected.Spend(now, nil, ledger.Usage{Calls: reserved}) // which also starts a day that has had no call yet
	if key := dayCap(v.Config.Budget, expected.Today(now)); key != "" {
		return config.Agent{}, &ledger.Limit{Until: expected.DayEnds, Reason: "the day's budget is spent ([budget] " + key + ")"}
	}
	var soonest *ledger.Limit
	for i, agent := range v.Config.For(role).Chain() {
		limit := v.Account.Limits[agent.Identity()]
		switch {
		case i > 0 && p.FindAgent(v.Config, agent) != nil: // doctor names it
		case !limit.Holds(now) && !limited[agent.Identity()]:
			return agent, nil
		case soonest == nil || limit.Until.Before(soonest.Until):
			soonest = &limit
		}
	}
	return config.Agent{}, soonest
}

func dayCap(budget config.Budget, today ledger.Usage) string {
	switch {
	case Reached(today.Charged(), budget.DayUSD):
		return "per_day_usd"
	case Reached(today.Tokens, budget.DayTokens):
		return "per_day_tokens"
	case Reached(today.Calls, budget.DayCalls):
		return "per_day_calls"
	}
	return ""
}
