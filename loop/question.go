package loop

import (
	"kelix/loop/event"
	"kelix/loop/project"
)

// question is what an executor cannot go on without.
type question string

func (q question) Error() string { return string(q) }

// park leaves the task to wait for its answer, at no cost in attempts.
func (a *attempt) park(q question) error {
	if a.worthResuming() {
		a.record.Changes, a.record.Reason, a.record.Output = &a.candidate.Changes, "it stopped to ask the question in the task's notes", ""
	}
	if err := a.NoteTask(a.task, a.record); err != nil {
		return err
	}
	_, err := a.CommitEdits("note a question on "+a.task.ID, func(now *project.View) (project.Edits, error) {
		if task := now.Plan.Task(a.task.ID); task != nil && !task.Ticked {
			return project.BacklogEdit(now.Plan.WithQuestion(task, string(q))), nil
		}
		return nil, nil
	})
	a.report(event.Asked{Task: a.task.ID, Question: string(q)})
	return err
}
