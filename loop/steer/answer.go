package steer

import (
	"fmt"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
)

// Answer makes a blocked task ready, with a note that reaches its next agent.
func Answer(p *project.Project, reference, answer string) (id string, err error) {
	return AnswerAt(p, reference, "", answer)
}

// AnswerAt is Answer for a task that must still be at a revision, if one is given.
// An answer is then never taken for a question that came after it was begun.
func AnswerAt(p *project.Project, reference, revision, answer string) (id string, err error) {
	if strings.TrimSpace(answer) == "" {
		return "", fault.New(fault.Setup, "the answer is empty", "say what the agent should do")
	}
	_, err = p.CommitEdits("answer "+reference, func(v *project.View) (project.Edits, error) {
		task, err := v.Task(reference)
		switch {
		case err != nil:
			return nil, err
		case revision != "" && task.Revision() != revision:
			return nil, staleAnswer(task)
		case task.Parked:
			return nil, fault.From(fault.Owner, task.Errors()[0])
		case task.State != planning.Blocked:
			return nil, fault.New(fault.Setup, fmt.Sprintf("%s is %s, and has no question", task.ID, task.State), "to tell its agent something, add a note below the task")
		}
		id = task.ID
		return project.BacklogEdit(v.Plan.WithAnswer(task, answer)), nil
	})
	return id, err
}

func staleAnswer(task *planning.TaskStatus) error {
	cause := fmt.Sprintf("the answer is stale, since %s has changed and is %s", task.ID, task.State)
	if question := task.OpenQuestion(); question != "" {
		cause = fmt.Sprintf("the answer is stale, since %s has changed and now asks: %s", task.ID, question)
	}
	return fault.New(fault.Owner, cause, "read the task again before you answer")
}
