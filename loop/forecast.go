package loop

import (
	"cmp"

	"kelix/planning"
)

// Forecast returns the tasks that a run would attempt if all went well, and
// what would still need the owner. It runs and changes nothing.
func (p *Project) Forecast(options Options) ([]*planning.TaskStatus, []planning.Blocker, error) {
	v, err := p.read()
	if err != nil {
		return nil, nil, err
	}
	only, err := v.scope(options)
	if err != nil {
		return nil, nil, err
	}
	var tasks []*planning.TaskStatus
	if isTurn := only == nil || only == v.plan.Active; isTurn && v.breaker == nil {
		tasks = v.plan.Forecast(only, cmp.Or(options.MaxIterations, v.config.Loop.MaxIterations))
	}
	return tasks, v.blockers(), nil
}
