package overview

import (
	"slices"

	"kelix/loop/project"
	"kelix/planning"
)

// TaskDetail is a task with its notes.
type TaskDetail struct {
	TaskStatus
	Notes string `json:"notes"`
}

// TaskOf reads one task. It runs and changes nothing.
func TaskOf(p *project.Project, reference string) (TaskDetail, error) {
	v, err := p.Read()
	if err != nil {
		return TaskDetail{}, err
	}
	task, err := v.Task(reference)
	if err != nil {
		return TaskDetail{}, err
	}
	return scrubbed(p, TaskDetail{taskStatusOf(v, task, p.Store.Running()), task.Notes}), nil
}

// TaskIn returns a task, and its entry as a ranking would have it whenever it landed. The task is
// nil unless the backlog has it, and the entry has no state unless the backlog or the archive does.
func TaskIn(p *project.Project, v *project.View, id string) (*TaskDetail, Entry) {
	running := p.Store.Running()
	e, task := entryOf(p, v, id, running), v.Plan.Task(id)
	if task == nil {
		return nil, e.explained()
	}
	e.Needs = slices.DeleteFunc(v.Blockers(), func(need planning.Blocker) bool { return need.Task != task.ID })
	return &TaskDetail{taskStatusOf(v, task, running), task.Notes}, e.explained()
}
