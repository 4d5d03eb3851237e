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
	if strings.TrimSpace(answer) == "" {
		return "", fault.New(fault.Setup, "the answer is empty", "say what the agent should do")
	}
	_, err = p.CommitEdits("answer "+reference, func(v *project.View) (project.Edits, error) {
		task, err := v.Task(reference)
		switch {
		case err != nil:
			return nil, err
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
