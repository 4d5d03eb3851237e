package planning

import (
	"cmp"
	"slices"
)

// markOffered finds the unmerged work that other tasks can be built on.
func (p *Plan) markOffered() {
	var offered []*TaskStatus
	for _, task := range p.Tasks {
		if fingerprint, has := p.options.Offered[task.ID]; has && task.State == Ready && fingerprint == Fingerprint(task.Title) {
			task.offered, offered = true, append(offered, task)
		}
	}
	for before := -1; len(offered) != before; {
		before = len(offered)
		offered = slices.DeleteFunc(offered, func(task *TaskStatus) bool {
			task.offered = !slices.ContainsFunc(task.deps, (*TaskStatus).isLacking)
			return !task.offered
		})
	}
}

// isLacking reports whether the tasks that depend on this one have to wait.
func (t *TaskStatus) isLacking() bool { return t.unfinished() && !t.offered }

// Unmerged returns the unfinished tasks that this one is built on, each after those that it needs.
func (t *TaskStatus) Unmerged() (tasks []*TaskStatus) {
	seen := map[*TaskStatus]bool{t: true}
	var visit func(*TaskStatus)
	visit = func(task *TaskStatus) {
		for _, dep := range task.unmetDeps() {
			if !seen[dep] {
				seen[dep] = true
				visit(dep)
				tasks = append(tasks, dep)
			}
		}
	}
	visit(t)
	return tasks
}

// markWaiting tells the tasks that can run now from those that wait for their
// phase or their dependencies.
func (p *Plan) markWaiting() {
	for _, task := range p.Tasks {
		if task.State != Ready && task.State != Waiting {
			continue
		}
		task.State = Waiting
		if (task.phase == nil || task.phase == p.Active) && !slices.ContainsFunc(task.deps, (*TaskStatus).isLacking) {
			task.State = Ready
		}
	}
}

// Queue returns the tasks that can run now, in the order in which they will.
// Given a phase, it returns only what that phase needs.
func (p *Plan) Queue(only *PhaseStatus) []*TaskStatus {
	var ready []*TaskStatus
	needed := only.neededTasks()
	for _, task := range p.Tasks {
		if task.State == Ready && (only == nil || needed[task]) {
			ready = append(ready, task)
		}
	}
	slices.SortFunc(ready, byQueueOrder)
	return ready
}

func byQueueOrder(a, b *TaskStatus) int {
	return cmp.Or(
		falseFirst(a.ByRunner, b.ByRunner),
		falseFirst(a.phase == nil, b.phase == nil),
		cmp.Compare(b.Priority, a.Priority),
		cmp.Compare(a.Line, b.Line),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// neededTasks returns a phase's unfinished tasks, and all that they wait for.
func (p *PhaseStatus) neededTasks() map[*TaskStatus]bool {
	if p == nil {
		return nil
	}
	needed := map[*TaskStatus]bool{}
	for queue := p.Unfinished(); len(queue) > 0; queue = queue[1:] {
		if task := queue[0]; !needed[task] {
			needed[task], queue = true, append(queue, task.unmetDeps()...)
		}
	}
	return needed
}

// CloseActive changes the plan to what it will be once the active phase has
// its receipt.
func (p *Plan) CloseActive() {
	p.Active.State = Closed
	p.activateNextPhase()
	p.markWaiting()
}
