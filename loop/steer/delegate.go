package steer

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

// These operations are for an agent that steers on the owner's behalf. None
// marks work done, approves anything or lowers a review level.

// AddTask is Add for a task that is given field by field.
func AddTask(p *project.Project, task planning.Amendment) (overview.TaskDetail, error) {
	if strings.TrimSpace(task.Title) == "" {
		return overview.TaskDetail{}, fault.New(fault.Setup, "the task has no title", "say what is to be done")
	}
	id, err := addToOwnersPlan(p, func(p *project.Project) (id string, err error) {
		_, err = p.Amend("add a task", func(v *project.View) (project.Edits, error) {
			id = v.Plan.NextID()
			added, err := p.AppendTask(v, id+": a new task")
			if err != nil {
				return nil, err
			}
			return amendTask(p, v, added, task)
		})
		return id, err
	})
	if err != nil {
		return overview.TaskDetail{}, err
	}
	return overview.TaskOf(p, id)
}

// UpdateTask changes an open task, if it is still at the revision that was read.
func UpdateTask(p *project.Project, reference, revision string, change planning.Amendment) (overview.TaskDetail, error) {
	_, err := p.Amend("change "+reference, func(v *project.View) (project.Edits, error) {
		task, err := v.Task(reference)
		switch {
		case err != nil:
			return nil, err
		case task.Revision() != revision:
			return nil, fault.New(fault.Later, fmt.Sprintf("%s has changed since revision %q was read", task.ID, revision), "read it again, and make the change on what it says now")
		case task.Ticked || task.State.Finished() || task.State == planning.Reverted:
			return nil, fault.New(fault.Setup, fmt.Sprintf("%s is %s, so only the owner can change it", task.ID, task.State), "add a new task instead")
		case v.IsHeld(task):
			return nil, fault.New(fault.Setup, task.ID+" is held, so only the owner can change it", "they can run kelix approve or kelix reject")
		case v.StateOf(task, p.Store.Running()) == planning.Running:
			return nil, fault.New(fault.Later, task.ID+" is running, so a change would come too late for it", "wait for its attempt to end, or add a task that follows it")
		case removesFromGate(task, change):
			return nil, fault.New(fault.Setup, "that could close a gate without "+task.ID+", so only the owner can do it", "to hold the task back, set its status to blocked")
		case task.Unapproved && change.Status != "" && change.Status != planning.StatusProposed:
			return nil, fault.New(fault.Setup, task.ID+" is proposed, so only the owner can change its status", "they can run "+planning.Command("approve", task.ID))
		}
		reference = task.ID
		return amendTask(p, v, task, change)
	})
	if err != nil {
		return overview.TaskDetail{}, err
	}
	return overview.TaskOf(p, reference)
}

// removesFromGate reports whether a phase or a requirement would stop waiting for a task.
func removesFromGate(task *planning.TaskStatus, change planning.Amendment) bool {
	drops := func(id string) bool { return !slices.Contains(*change.Reqs, id) }
	return task.Phase != "" && change.Phase != nil && *change.Phase != task.Phase ||
		change.Reqs != nil && slices.ContainsFunc(task.Requirements, func(r *planning.RequirementStatus) bool { return drops(r.ID) }) ||
		change.Status == planning.StatusProposed && !task.Unapproved && (task.Phase != "" || len(task.Reqs) > 0)
}

func amendTask(p *project.Project, v *project.View, task *planning.TaskStatus, change planning.Amendment) (project.Edits, error) {
	refuse := func(cause, hint string) (project.Edits, error) {
		return nil, fault.New(fault.Setup, "nothing was changed: "+cause, hint)
	}
	level, count, raised := task.Level(v.Config.Review.Level), len(v.Plan.Tasks), len(v.Ledger.Task(task).Raised) > 0
	if raised && change.Title != "" { // a new title starts a new record
		change.Review = max(change.Review, level, planning.L2)
	}
	backlog, err := v.Plan.WithAmended(task, change)
	if err != nil {
		return refuse(err.Error(), "give IDs or paths")
	}
	if err := p.Edit(v, backlog); err != nil {
		return nil, err
	}
	switch now := v.Plan.Task(task.ID); {
	case now == nil || len(v.Plan.Tasks) != count:
		return refuse("the change would hide a task", "close any code fence or comment in the notes")
	case len(now.Errors()) > 0:
		return refuse(now.Errors()[0].Cause, now.Errors()[0].Hint)
	case now.Ticked || now.State.Finished():
		return refuse(task.ID+" would count as done", "only the runner marks work done")
	case now.Level(v.Config.Review.Level) < level || change.Review != "" && now.Review < level:
		return refuse(fmt.Sprintf("the review level of %s is %s", task.ID, level), "only the owner can lower it")
	}
	return project.BacklogEdit(backlog), nil
}

// AllowRuns undoes Stop, and nothing else of what Resume does, unless a run of
// that phase, or of all, would be refused. It reports whether one is at work.
func AllowRuns(p *project.Project, phase string) (running bool, err error) {
	v, err := p.Read()
	if err == nil {
		_, err = v.Scope(phase)
	}
	if err != nil {
		return false, err
	}
	return p.Store.Running(), p.Checkout.SetStopped(false)
}
