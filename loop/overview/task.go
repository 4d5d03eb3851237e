package overview

import (
	"kelix/loop/project"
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
