package planning

import "slices"

// rehearsal plays a plan through as if every attempt and gate passed. Each step
// looks only at the tasks that it frees.
type rehearsal struct {
	plan       *Plan
	needed     map[*TaskStatus]bool // nil if all are
	dependents map[*TaskStatus][]*TaskStatus
	unmet      map[*TaskStatus]int
	pending    []*TaskStatus // what the active phase waits for; some may have finished
	stuck      bool          // its gate needs the owner
	queue      []*TaskStatus // in turn
}

func (p *Plan) rehearse(only *PhaseStatus) *rehearsal {
	r := &rehearsal{plan: p, needed: only.needed(), dependents: map[*TaskStatus][]*TaskStatus{}, unmet: map[*TaskStatus]int{}, queue: p.Queue(only)}
	for _, task := range p.Tasks {
		for _, dep := range task.unmet() {
			r.dependents[dep] = append(r.dependents[dep], task)
			r.unmet[task]++
		}
	}
	if p.Active != nil {
		r.pending = p.Active.Unfinished()
	}
	r.passGates()
	return r
}

// finish verifies tasks that were taken from the queue.
func (r *rehearsal) finish(tasks ...*TaskStatus) {
	for _, task := range tasks {
		task.State = Verified
		for _, dependent := range r.dependents[task] {
			r.unmet[dependent]--
			r.free(dependent)
		}
	}
	r.passGates()
}

func (r *rehearsal) free(task *TaskStatus) {
	if task.State != Waiting || r.unmet[task] > 0 || task.phase != nil && task.phase != r.plan.Active {
		return
	}
	if task.State = Ready; r.needed == nil || r.needed[task] {
		at, _ := slices.BinarySearchFunc(r.queue, task, byTurn)
		r.queue = slices.Insert(r.queue, at, task)
	}
}

func (r *rehearsal) passGates() {
	for p := r.plan; p.Active != nil && !r.stuck; {
		for len(r.pending) > 0 && r.pending[0].State.Finished() {
			r.pending = r.pending[1:]
		}
		if len(r.pending) > 0 {
			return
		}
		if r.stuck = len(p.Active.Blockers()) > 0; r.stuck {
			return
		}
		p.Active.State = Closed
		if p.activate(); p.Active != nil {
			r.pending = p.Active.Unfinished()
			for _, task := range r.pending {
				r.free(task)
			}
		}
	}
}

// Forecast returns the first tasks that would run if every attempt and gate
// passed, and changes the plan to match.
func (p *Plan) Forecast(only *PhaseStatus, limit int) []*TaskStatus {
	var order []*TaskStatus
	for r := p.rehearse(only); len(order) < limit && len(r.queue) > 0; {
		next := r.queue[0]
		order, r.queue = append(order, next), r.queue[1:]
		r.finish(next)
	}
	return order
}

// Waves is how the plan would run with a worker for every task, if all took
// equally long.
type Waves struct {
	Waves [][]*TaskStatus
	// Chain is the longest run of tasks of which each has to wait for the last.
	Chain []*TaskStatus
}

// keepStates returns a function that undoes a rehearsal.
func (p *Plan) keepStates() (restore func()) {
	active, tasks, phases := p.Active, map[*TaskStatus]TaskState{}, map[*PhaseStatus]PhaseState{}
	for _, task := range p.Tasks {
		tasks[task] = task.State
	}
	for _, phase := range p.Phases {
		phases[phase] = phase.State
	}
	return func() {
		p.Active = active
		for task, state := range tasks {
			task.State = state
		}
		for phase, state := range phases {
			phase.State = state
		}
	}
}

// Waves works them out.
func (p *Plan) Waves(only *PhaseStatus) (w Waves) {
	defer p.keepStates()()
	for r := p.rehearse(only); len(r.queue) > 0; {
		var wave []*TaskStatus
		var files []string
		r.queue = slices.DeleteFunc(r.queue, func(task *TaskStatus) bool {
			runs := !Overlap(task.Files, files)
			if runs {
				wave, files = append(wave, task), append(files, task.Files...)
			}
			return runs
		})
		w.Waves = append(w.Waves, wave)
		r.finish(wave...)
	}
	for _, wave := range slices.Backward(w.Waves) {
		w.Chain = append(w.Chain, waitedFor(wave, w.Chain))
	}
	slices.Reverse(w.Chain)
	return w
}

// waitedFor returns the task of a wave that kept the chain's latest from starting
// sooner: as its dependency, by its files, or else by being in an earlier phase.
func waitedFor(wave, chain []*TaskStatus) *TaskStatus {
	if len(chain) == 0 {
		return wave[0]
	}
	later := chain[len(chain)-1]
	for _, holdsUp := range []func(*TaskStatus) bool{
		func(t *TaskStatus) bool { return slices.Contains(later.deps, t) },
		func(t *TaskStatus) bool { return Overlap(t.Files, later.Files) },
		func(t *TaskStatus) bool { return t.phase != nil },
	} {
		if i := slices.IndexFunc(wave, holdsUp); i >= 0 {
			return wave[i]
		}
	}
	return wave[0]
}
