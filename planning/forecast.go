package planning

import "slices"

// simulation plays a plan through as if every attempt and gate passed. Each step
// looks only at the tasks that it frees.
type simulation struct {
	plan       *Plan
	needed     map[*TaskStatus]bool // nil if all are
	dependents map[*TaskStatus][]*TaskStatus
	unmetDeps  map[*TaskStatus]int
	pending    []*TaskStatus // what the active phase waits for; some may have finished
	needsOwner bool          // its gate needs the owner
	queue      []*TaskStatus // in turn
}

func (p *Plan) simulate(only *PhaseStatus) *simulation {
	r := &simulation{plan: p, needed: only.neededTasks(), dependents: map[*TaskStatus][]*TaskStatus{}, unmetDeps: map[*TaskStatus]int{}, queue: p.Queue(only)}
	for _, task := range p.Tasks {
		for _, dep := range task.unmetDeps() {
			r.dependents[dep] = append(r.dependents[dep], task)
			r.unmetDeps[task]++
		}
	}
	if p.Active != nil {
		r.pending = p.Active.Unfinished()
	}
	r.passGates()
	return r
}

// finish verifies tasks that were taken from the queue.
func (s *simulation) finish(tasks ...*TaskStatus) {
	for _, task := range tasks {
		task.State = Verified
		for _, dependent := range s.dependents[task] {
			s.unmetDeps[dependent]--
			s.queueIfReady(dependent)
		}
	}
	s.passGates()
}

func (s *simulation) queueIfReady(task *TaskStatus) {
	if task.State != Waiting || s.unmetDeps[task] > 0 || task.phase != nil && task.phase != s.plan.Active {
		return
	}
	if task.State = Ready; s.needed == nil || s.needed[task] {
		at, _ := slices.BinarySearchFunc(s.queue, task, byQueueOrder)
		s.queue = slices.Insert(s.queue, at, task)
	}
}

func (s *simulation) passGates() {
	for p := s.plan; p.Active != nil && !s.needsOwner; {
		for len(s.pending) > 0 && s.pending[0].State.Finished() {
			s.pending = s.pending[1:]
		}
		if len(s.pending) > 0 {
			return
		}
		if s.needsOwner = len(p.Active.Blockers()) > 0; s.needsOwner {
			return
		}
		p.Active.State = Closed
		if p.activateNextPhase(); p.Active != nil {
			s.pending = p.Active.Unfinished()
			for _, task := range s.pending {
				s.queueIfReady(task)
			}
		}
	}
}

// Forecast returns the first tasks that would run if every attempt and gate
// passed, and changes the plan to match.
func (p *Plan) Forecast(only *PhaseStatus, limit int) []*TaskStatus {
	var order []*TaskStatus
	for r := p.simulate(only); len(order) < limit && len(r.queue) > 0; {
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

// saveStates returns a function that undoes a simulation.
func (p *Plan) saveStates() (restore func()) {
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
	defer p.saveStates()()
	for r := p.simulate(only); len(r.queue) > 0; {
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
		w.Chain = append(w.Chain, delayedBy(wave, w.Chain))
	}
	slices.Reverse(w.Chain)
	return w
}

// delayedBy returns the task of a wave that kept the chain's latest from starting
// sooner: as its dependency, by its files, or else by being in an earlier phase.
func delayedBy(wave, chain []*TaskStatus) *TaskStatus {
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
