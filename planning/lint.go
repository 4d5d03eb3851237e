package planning

import (
	"fmt"
	"slices"
	"strings"
)

// lint resolves the tasks' references and parks those with an error. On a
// finished task an error can stop nothing, so there it is a warning.
func (p *Plan) lint() {
	p.indexTasks()
	for _, task := range p.Tasks {
		p.resolvePhase(task)
		p.resolveRequirements(task)
		p.resolveDeps(task)
	}
	p.checkOrder()
	for _, task := range p.Tasks {
		for _, problem := range task.problems {
			problem.Warning = problem.Warning || task.State.Finished()
			p.Problems = append(p.Problems, problem)
			if !problem.Warning && task.State != Reverted {
				task.State, task.Parked = Blocked, true
			}
		}
	}
}

func (p *Plan) indexTasks() {
	p.tasks.reserve(len(p.Tasks))
	for _, task := range p.Tasks {
		if other := p.tasks.exact[task.ID]; other != nil {
			const cause, hint = "the ID %s is also used on line %d", "give each task an ID of its own"
			task.addError(fmt.Sprintf(cause, task.ID, other.Line), hint)
			if len(other.problems) == 0 {
				other.addError(fmt.Sprintf(cause, task.ID, task.Line), hint)
			}
			if !other.State.Finished() {
				continue // dependents wait for the one that is unfinished
			}
		}
		p.tasks.add(task.ID, task)
	}
}

func (p *Plan) resolvePhase(task *TaskStatus) {
	if task.Phase == "" {
		return
	}
	if task.phase = p.Phase(task.Phase); task.phase == nil {
		task.addError(fmt.Sprintf("%s is in phase %s, which the roadmap does not have", task.ID, quote(task.Phase)), p.PhaseHint(task.Phase))
		return
	}
	task.Phase = task.phase.ID
	task.phase.Tasks = append(task.phase.Tasks, task)
}

func (p *Plan) resolveRequirements(task *TaskStatus) {
	task.Reqs = slices.Clone(task.Reqs)
	for i, reference := range task.Reqs {
		requirement := p.Requirement(reference)
		if requirement == nil {
			task.addError(fmt.Sprintf("%s cites %s, which no phase of the roadmap defines", task.ID, OneLine(reference, longestID)),
				p.requirements.hint(reference, "define it in "+Path(RoadmapFile)+", or remove it from the task"))
			continue
		}
		task.Reqs[i] = requirement.ID
		if n := len(requirement.Tasks); n == 0 || requirement.Tasks[n-1] != task {
			task.Requirements = append(task.Requirements, requirement)
			requirement.Tasks = append(requirement.Tasks, task)
		}
	}
}

func (p *Plan) resolveDeps(task *TaskStatus) {
	task.Deps = slices.Clone(task.Deps)
	for i, reference := range task.Deps {
		dep := p.Task(reference)
		if dep == nil {
			if dep = p.Archive().Task(reference); dep != nil && !dep.State.Finished() {
				task.addError(fmt.Sprintf("%s depends on %s, which is in the archive and not done", task.ID, dep.ID), "remove it from deps, or move that task back to the backlog")
				continue
			}
		}
		if dep == nil {
			task.addError(fmt.Sprintf("%s depends on %s, which does not exist", task.ID, OneLine(reference, longestID)),
				p.tasks.hint(reference, "add that task, or remove it from deps"))
			continue
		}
		task.Deps[i] = dep.ID
		task.deps = append(task.deps, dep)
	}
}

// orderCheck finds what could never run: tasks in a cycle, and tasks that a
// phase needs but that wait for a later phase.
type orderCheck struct {
	path   []*TaskStatus
	onPath map[*TaskStatus]int
	// latest holds, for each visited task, the unfinished task of the latest
	// phase among itself and all that it waits for.
	latest map[*TaskStatus]*TaskStatus
	// notInCycle holds the places on the path of the tasks not yet found in a cycle.
	notInCycle []int
}

func (p *Plan) checkOrder() {
	check := orderCheck{onPath: map[*TaskStatus]int{}, latest: map[*TaskStatus]*TaskStatus{}}
	for _, task := range p.Tasks {
		if !task.State.Finished() {
			rejectLaterPhase(task, check.visit(task))
		}
	}
}

func (c *orderCheck) visit(task *TaskStatus) *TaskStatus {
	if len(task.deps) == 0 {
		return task
	}
	if start, looped := c.onPath[task]; looped {
		c.rejectCycle(start)
		return task
	}
	if latest := c.latest[task]; latest != nil {
		return latest
	}
	place := len(c.path)
	c.onPath[task], c.path, c.notInCycle = place, append(c.path, task), append(c.notInCycle, place)
	latest := task
	for _, dep := range task.unmetDeps() {
		if other := c.visit(dep); other.phase.position() > latest.phase.position() {
			latest = other
		}
	}
	delete(c.onPath, task)
	c.takeNotInCycle(place)
	c.path, c.latest[task] = c.path[:place], latest
	return latest
}

// takeNotInCycle removes and returns the sound places from one on.
func (c *orderCheck) takeNotInCycle(from int) (places []int) {
	at, _ := slices.BinarySearch(c.notInCycle, from)
	c.notInCycle, places = c.notInCycle[:at], c.notInCycle[at:]
	return places
}

func (c *orderCheck) rejectCycle(start int) {
	const mostShown = 8
	cycle := c.path[start:]
	var ids []string
	for _, task := range cycle[:min(len(cycle), mostShown)] {
		ids = append(ids, task.ID)
	}
	if len(cycle) > mostShown {
		ids = append(ids, "…")
	}
	route := strings.Join(append(ids, cycle[0].ID), " → ")
	for _, place := range c.takeNotInCycle(start) {
		task := c.path[place]
		task.addError(task.ID+" is in a dependency cycle: "+route, "remove one of these deps")
	}
}

func rejectLaterPhase(task, latest *TaskStatus) {
	if task.phase != nil && latest.phase.position() > task.phase.position() {
		task.addError(fmt.Sprintf("%s, in phase %s, depends on %s of the later phase %s", task.ID, task.Phase, latest.ID, latest.Phase),
			"phases run in order: move one of the tasks, or remove the dependency")
		return
	}
	for _, requirement := range task.Requirements {
		if task.State != Proposed && latest.phase.position() > requirement.phase.position() {
			task.addError(fmt.Sprintf("%s is needed for %s of phase %s, but cannot run before the later phase %s", task.ID, requirement.ID, requirement.phase.ID, latest.Phase),
				"phases run in order: move the task or the requirement")
			return
		}
	}
}
