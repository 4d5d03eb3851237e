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
	if err := recordLostWork(p); err != nil {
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
			if record.LostBy == "" { // else the work was verified once, and is to land again
				record.Candidate = nil
			}
			record.Settled, record.Shown, record.LostBy = true, "", ""
			l.Set(task, record)
		}
	})
	if err == nil && !p.Store.Running() { // a run keeps STATE.md itself
		_, err = p.Update(func(v *project.View) (branch.Change, error) { return v.PlanCommit(project.UpdateSubject), nil })
	}
	return planning.IDs(reopened), err
}

// recordLostWork comes first, since no run may have seen the loss yet.
func recordLostWork(p *project.Project) error {
	_, err := p.Update(func(v *project.View) (branch.Change, error) {
		change, _, err := p.RecordLostWork(v)
		return change, err
	})
	return err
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
