package overview

import (
	"cmp"
	"slices"

	"kelix/loop/project"
	"kelix/planning"
)

// Forecast is what a run would do if all went well.
type Forecast struct {
	Tasks  []*planning.TaskStatus // in the order of one worker, up to the cap
	Tested []string               // the phases whose acceptance tests the tester would write first
	planning.Waves
	Blockers []planning.Blocker // that would still need the owner
	Requests []project.OpenRequest
}

// ForecastOf runs and changes nothing.
func ForecastOf(p *project.Project, phase string, maxIterations int) (f Forecast, err error) {
	v, err := p.Read()
	if err != nil {
		return f, err
	}
	only, err := v.Scope(phase)
	if err != nil {
		return f, err
	}
	f.Requests = v.OpenRequests()
	v.ShowOfferedAsHeld()
	for _, task := range v.Plan.Tasks {
		if candidate := v.Held(task); candidate != nil { // it would not run
			f.Blockers, task.State = append(f.Blockers, project.HoldBlocker(task, candidate)), planning.Held
		}
	}
	if (only == nil || only == v.Plan.Active) && v.Breaker == nil {
		f.Waves = v.Plan.Waves(only)
		f.Tasks = v.Plan.Forecast(only, cmp.Or(maxIterations, v.Config.Loop.MaxIterations))
	}
	for _, phase := range v.Plan.Phases {
		if v.LacksTests(phase) && slices.ContainsFunc(f.Tasks, func(task *planning.TaskStatus) bool { return task.Phase == phase.ID && task.Proves() == nil }) {
			f.Tested = append(f.Tested, phase.ID)
		}
	}
	f.Blockers = append(f.Blockers, v.Blockers()...)
	return f, nil
}
