package planning

import "slices"

// Unfinished returns the tasks that the phase's gate still waits for.
func (p *PhaseStatus) Unfinished() []*TaskStatus {
	return p.tasksWhere(func(s TaskState) bool { return !s.Finished() && s != Proposed })
}

// Proposed returns the phase's tasks that wait for approval.
func (p *PhaseStatus) Proposed() []*TaskStatus {
	return p.tasksWhere(func(s TaskState) bool { return s == Proposed })
}

// Verified returns the phase's tasks that have a receipt.
func (p *PhaseStatus) Verified() []*TaskStatus {
	return p.tasksWhere(func(s TaskState) bool { return s == Verified })
}

// HasGap reports whether the phase lacks tasks: any at all, or one for a requirement.
func (p *PhaseStatus) HasGap() bool {
	return len(p.Tasks)+len(p.Coverage) == 0 || len(p.Uncovered()) > 0
}

// tasksWhere selects from the phase's tasks and those that cite its requirements.
func (p *PhaseStatus) tasksWhere(wanted func(TaskState) bool) []*TaskStatus {
	tasks := slices.Clone(p.Tasks)
	for _, requirement := range p.Coverage {
		tasks = append(tasks, requirement.Tasks...)
	}
	tasks = slices.DeleteFunc(tasks, func(t *TaskStatus) bool { return !wanted(t.State) })
	slices.SortFunc(tasks, func(a, b *TaskStatus) int { return a.Line - b.Line })
	return slices.Compact(tasks)
}
