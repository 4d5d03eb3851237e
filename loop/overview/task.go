package overview

import (
	"kelix/loop/project"
	"kelix/planning"
)

// TaskDetail is a task with its notes.
type TaskDetail struct {
	TaskStatus
	Notes string `json:"notes"`
}

func detailOf(v *project.View, task *planning.TaskStatus, running bool) TaskDetail {
	return TaskDetail{taskStatusOf(v, task, running), task.Notes}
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
	return detailOf(v, task, p.Store.Running()), nil
}
