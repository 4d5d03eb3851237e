package importer

import (
	"cmp"
	"slices"

	"kelix/planning"
)

// resolveReferences resolves the new tasks' references, and drops those that would be
// errors in the plan.
func (m *merger) resolveReferences() {
	tasks, requirements := map[string]*task{}, map[string]*requirement{}
	for _, t := range slices.Backward(m.source.tasks) {
		tasks[looseKey(t.key)] = t
	}
	for _, t := range slices.Backward(m.source.tasks) {
		tasks[t.key] = t
	}
	for _, r := range m.source.requirements {
		requirements[looseKey(r.key)] = r
	}
	for _, t := range m.newTasks() {
		if t.phase != nil && m.phases[t.phase].isArchived() {
			m.warnings.add("%s has no phase, as phase %s is archived or deleted", m.tasks[t].id, m.phases[t.phase].id)
		}
		for _, dep := range t.after {
			m.addDependency(t, dep)
		}
		for _, key := range t.deps {
			if dep := cmp.Or(tasks[key], tasks[looseKey(key)]); dep != nil && key != "" {
				m.addDependency(t, dep)
			} else {
				m.warnings.add("%s: dropped its dependency on %s, which is no task of the source", m.tasks[t].id, excerpt(key))
			}
		}
		m.linkRequirements(t, requirements)
	}
}

func (m *merger) newTasks() []*task {
	return slices.DeleteFunc(slices.Clone(m.source.tasks), func(t *task) bool { return m.tasks[t].existing != nil })
}

func (m *merger) addDependency(t, dep *task) {
	from, to := m.tasks[t], m.tasks[dep]
	switch {
	case to.isArchived() || to.id == "" || slices.Contains(from.deps, dep):
	case t.phase != nil && dep.phase != nil && m.source.position(dep.phase) > m.source.position(t.phase):
		m.warnings.add("%s: dropped its dependency on %s, which is in a later phase", from.id, to.id)
	case t == dep || from.hasDependents && m.dependsOn(dep, t, map[*task]bool{}):
		m.warnings.add("%s: dropped its dependency on %s, which would close a cycle", from.id, to.id)
	default:
		from.deps, to.hasDependents = append(from.deps, dep), true
	}
}

func (m *merger) dependsOn(from, to *task, seen map[*task]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(m.tasks[from].deps, func(dep *task) bool { return m.dependsOn(dep, to, seen) })
}

func (m *merger) linkRequirements(t *task, requirements map[string]*requirement) {
	from := m.tasks[t]
	var unknown []string
	for _, key := range t.reqs {
		switch r := requirements[looseKey(key)]; {
		case r == nil:
			unknown = append(unknown, key)
		case m.requirements[r] != nil && !m.requirements[r].isArchived() && !slices.Contains(from.reqs, r):
			from.reqs = append(from.reqs, r)
		}
	}
	m.warnings.addAbout(slices.Compact(unknown), from.id+": dropped its links to requirements that the source does not define")
}

// writeChecked writes the plan and reads it back. The owner may have moved
// things since an earlier import, so only the plan itself can say whether a
// link is an error; a task with one loses links until it has none.
func (m *merger) writeChecked() (planning.Texts, *planning.Problem) {
	for {
		text := planning.Texts{Backlog: m.writeBacklog(), Roadmap: m.writeRoadmap()}
		plan, problem := planning.Read(text, &planning.Receipts{}, planning.Options{Archived: m.target.Archive})
		if problem == nil {
			problem = m.checkAllVisible(plan)
		}
		if problem != nil {
			return planning.Texts{}, cmp.Or(checkSize(text), problem)
		}
		if !m.dropBadReferences(plan) {
			m.warnOfOpenGates(plan)
			return text, nil
		}
	}
}

func (m *merger) checkAllVisible(plan *planning.Plan) *planning.Problem {
	var file string
	switch {
	case slices.ContainsFunc(m.newTasks(), func(t *task) bool { return plan.Task(m.tasks[t].id) == nil }):
		file = planning.BacklogFile
	case slices.ContainsFunc(m.source.phases, func(p *phase) bool { return m.phases[p].existing == nil && plan.Phase(m.phases[p].id) == nil }):
		file = planning.RoadmapFile
	default:
		return nil
	}
	return &planning.Problem{File: planning.Path(file), Cause: "the file ends inside a code fence or a comment, which would hide what is imported", Hint: "close it, then import again"}
}

func (m *merger) dropBadReferences(plan *planning.Plan) (changed bool) {
	for _, t := range m.newTasks() {
		at := m.tasks[t]
		status := plan.Task(at.id)
		if !status.Parked || len(at.reqs)+len(at.deps) == 0 {
			continue
		}
		isEarlier := func(r *requirement) bool {
			home := m.requirements[r].existing
			return home != nil && t.phase != nil && home != m.phases[t.phase].existing
		}
		cause := status.Errors()[0].Cause
		switch {
		case slices.ContainsFunc(at.reqs, isEarlier):
			m.warnings.add("%s: dropped its links to requirements of other phases, since %s", at.id, cause)
			at.reqs = slices.DeleteFunc(at.reqs, isEarlier)
		case len(at.deps) > 0:
			m.warnings.add("%s: dropped its dependencies, since %s", at.id, cause)
			at.deps = nil
		default:
			m.warnings.add("%s: dropped its links to requirements, since %s", at.id, cause)
			at.reqs = nil
		}
		changed = true
	}
	return changed
}

// warnOfOpenGates names what will keep a gate open however many tasks land.
func (m *merger) warnOfOpenGates(plan *planning.Plan) {
	var unplanned []string
	for _, p := range m.source.phases {
		at := m.phases[p]
		if at.existing == nil && len(plan.Phase(at.id).Tasks) == 0 {
			unplanned = append(unplanned, at.id)
			continue
		}
		var uncovered []string
		for _, r := range m.newRequirements(p) {
			if status := plan.Requirement(m.requirements[r].id); status != nil && len(status.Tasks) == 0 {
				uncovered = append(uncovered, status.ID)
			}
		}
		m.warnings.addAbout(uncovered, "no task serves these, so phase "+at.id+` stays open until you add "| req: ID" to one, or remove them`)
	}
	m.warnings.addAbout(unplanned, "phases with no task yet, which the loop will have a planner plan")
}

func (m *merger) newRequirements(p *phase) []*requirement {
	return slices.DeleteFunc(slices.Clone(m.source.requirements), func(r *requirement) bool {
		return r.phase != p || m.requirements[r] == nil || m.requirements[r].existing != nil
	})
}
