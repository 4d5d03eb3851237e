package steer

import (
	"errors"

	"kelix/loop/fault"
	"kelix/loop/project"
)

// Add appends a task to the backlog, and returns its ID. The text is a task's
// line, fields included. One with an error is refused.
func Add(p *project.Project, text string) (id string, err error) { return addTask(p, text, false) }

// Propose is Add for an idea, which does not run until it is approved. If the
// plan has a task of that title, it adds nothing and names that one.
func Propose(p *project.Project, text string) (id string, isNew bool, err error) {
	id, err = addTask(p, text, true)
	if repeated, ok := errors.AsType[repetition](err); ok {
		return string(repeated), false, nil
	}
	return id, true, err
}

// repetition is the ID of a task that has a new one's title.
type repetition string

func (r repetition) Error() string { return string(r) + " has that title" }

func addTask(p *project.Project, text string, proposed bool) (string, error) {
	return addToOwnersPlan(p, func(p *project.Project) (string, error) { return addHere(p, text, proposed) })
}

// addToOwnersPlan adds a task to the owner's plan, unless it refers to what only the
// review branch has.
func addToOwnersPlan(p *project.Project, add func(*project.Project) (id string, err error)) (id string, err error) {
	if p.Forge.IsOn { // an edit in the checkout would stand in the way of git pull
		return add(p)
	}
	owners, err := p.Owners()
	if err != nil {
		return "", err
	}
	if id, err = add(owners); owners != p && fault.Is(err, fault.Setup) {
		return add(p)
	}
	return id, err
}

func addHere(p *project.Project, text string, proposed bool) (id string, err error) {
	_, err = p.Amend("add a task", func(v *project.View) (project.Edits, error) {
		before := v.Plan
		task, err := p.AppendTask(v, text)
		if err != nil {
			return nil, err
		}
		if id = task.ID; !proposed {
			return project.BacklogEdit(v.Plan.Source()), nil
		}
		if other := before.Repeats(task.Title); other != nil {
			return nil, repetition(other.ID)
		}
		return project.BacklogEdit(v.Plan.WithProposed(task)), nil
	})
	return id, err
}
