package steer

import (
	"fmt"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
)

// These operations are for a caller that shows something now and gets the
// owner's word on it later. Each refuses what has changed in between.

// ApproveAt lets proposed tasks run, if each is still at its revision.
func ApproveAt(p *project.Project, references, revisions []string) (ids []string, err error) {
	if err := p.Follow(); err != nil {
		return nil, err
	}
	_, err = p.Revise(func(v *project.View) (branch.Change, error) {
		var tasks []*planning.TaskStatus
		for i, reference := range references {
			task := v.Plan.Task(reference)
			if task == nil || !task.Unapproved || task.Revision() != revisions[i] {
				return branch.Change{}, fault.New(fault.Owner, fmt.Sprintf("%s is not proposed at revision %q", reference, revisions[i]), "look again with kelix approve --list")
			}
			if !slices.Contains(tasks, task) {
				tasks = append(tasks, task)
			}
		}
		ids = planning.IDs(tasks)
		return branch.Change{Edits: project.BacklogEdit(v.Plan.WithReopened(tasks...)), Message: "approve " + planning.List(ids)}, nil
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

// AnswerDecision fills in the answer to an open question of a phase, and
// returns the path of its CONTEXT.md.
func AnswerDecision(p *project.Project, reference string, decision planning.Decision) (file string, err error) {
	v, err := p.Read()
	if err != nil {
		return "", err
	}
	phase, err := v.Phase(reference)
	if err == nil {
		p, err = p.Owners()
	}
	if err != nil {
		return "", err
	}
	file = planning.ContextFile(phase.Phase)
	_, err = p.Amend("note a decision of phase "+phase.ID, func(v *project.View) (project.Edits, error) {
		if !decision.IsOpen(v.Files[file].Text) {
			return nil, fault.New(fault.Owner, planning.Path(file)+" has no such open question", "edit the file, or ask again with "+planning.Command("discuss", phase.ID))
		}
		return project.Edits{{Name: file, Text: planning.WithDecisions(v.Files[file].Text, []planning.Decision{decision})}}, nil
	})
	return planning.Path(file), err
}
