// Package steer makes the owner's changes to the plan and their decisions on it.
// It runs no agent and no check, so it works while a run does.
package steer

import (
	"slices"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// Reopen cancels the tasks' receipts or blocks and makes them ready. It returns
// the IDs of those that were not ready already.
func Reopen(p *project.Project, references []string) (ids []string, err error) {
	if err := p.Branch.Writable(); err != nil {
		return nil, err
	}
	if err := p.Follow(); err != nil {
		return nil, err
	}
	var reopened []*planning.TaskStatus
	_, err = p.Update(func(v *project.View) (branch.Change, error) {
		if reopened, err = reopenable(v, references); err != nil || len(reopened) == 0 {
			return branch.Change{}, err
		}
		change := v.PlanCommit("reopen "+planning.List(planning.IDs(reopened)), planning.ReopenTrailers(reopened)...)
		change.Backlog, change.State = v.Plan.WithReopened(reopened...), ""
		return change, nil
	})
	if err != nil || len(reopened) == 0 {
		return nil, err
	}
	err = p.Note(func(l *ledger.Ledger) {
		for _, task := range reopened {
			record := l.Task(task)
			record.Settled, record.Candidate, record.Shown = true, nil, ""
			l.Set(task, record)
		}
	})
	if err == nil && !p.Store.Running() { // a run keeps STATE.md itself
		_, err = p.Update(func(v *project.View) (branch.Change, error) { return v.PlanCommit(project.UpdateSubject), nil })
	}
	return planning.IDs(reopened), err
}

func reopenable(v *project.View, references []string) ([]*planning.TaskStatus, error) {
	var tasks []*planning.TaskStatus
	for _, reference := range references {
		task, err := v.Task(reference)
		if err != nil {
			return nil, err
		}
		if task.Parked {
			return nil, fault.From(fault.Owner, task.Errors()[0])
		}
		isOpen := (task.State == planning.Ready || task.State == planning.Waiting) && v.Ledger.Task(task).Candidate == nil
		if !isOpen && !slices.Contains(tasks, task) {
			tasks = append(tasks, task)
		}
	}
	return tasks, nil
}

// Stop asks any run, now or later, to stop after its current iteration. It
// reports whether one is at work.
func Stop(p *project.Project) (running bool, err error) {
	return p.Store.Running(), p.Checkout.SetStopped(true)
}

// Resume undoes Stop, closes the circuit breaker, forgets the agents' limits,
// and lets a gate's failed checks, the planner and a reviewer run again.
func Resume(p *project.Project) error {
	if err := p.Checkout.SetStopped(false); err != nil {
		return err
	}
	if err := p.Store.UpdateAccount(func(a *ledger.Account) { a.Limits = nil }); err != nil {
		return err
	}
	return p.Note((*ledger.Ledger).Resume)
}
