package overview

import (
	"cmp"

	"kelix/loop/project"
	"kelix/planning"
)

// Forecast is what a run would do if all went well.
type Forecast struct {
	Tasks []*planning.TaskStatus // in the order of one worker, up to the cap
	planning.Waves
	Blockers []planning.Blocker // that would still need the owner
}

// ForecastOf runs and changes nothing.
func ForecastOf(p *project.Project, phase string, maxIterations int) (f Forecast, err error) {
	v, only, _, err := foresee(p, phase)
	if err != nil {
		return f, err
	}
	isTurn := (only == nil || only == v.Plan.Active) && v.Breaker == nil
	if isTurn {
		f.Waves = v.Plan.Waves(only)
	}
	if v, only, f.Blockers, err = foresee(p, phase); err != nil {
		return f, err
	}
	if isTurn {
		f.Tasks = v.Plan.Forecast(only, cmp.Or(maxIterations, v.Config.Loop.MaxIterations))
	}
	f.Blockers = append(f.Blockers, v.Blockers()...)
	return f, nil
}

// foresee reads a plan to play through, in which held tasks do not run.
func foresee(p *project.Project, phase string) (v *project.View, only *planning.PhaseStatus, held []planning.Blocker, err error) {
	if v, err = p.Read(); err != nil {
		return nil, nil, nil, err
	}
	for _, task := range v.Plan.Tasks {
		if candidate := v.Held(task); candidate != nil {
			held, task.State = append(held, project.HoldBlocker(task, candidate)), planning.Held
		}
	}
	only, err = v.Scope(phase)
	return v, only, held, err
}
