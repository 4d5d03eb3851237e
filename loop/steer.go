package loop

import (
	"slices"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/planning"
)

// Add appends a task to the backlog, and returns its ID. The text is a task's
// line, fields included. One with an error is refused.
func (p *Project) Add(text string) (id string, err error) {
	if p.branch.IsReview() && p.target.Branch == "" {
		// The owner's backlog is where they will look for it, and the review
		// branch takes it from there.
		base, err := branch.Open(p.parts.Repo, p.parts.Checkout, p.branch.Base, "")
		if err != nil {
			return "", err
		}
		return (&Project{parts: p.parts, branch: base}).Add(text)
	}
	if err := p.follow(); err != nil {
		return "", err
	}
	_, err = p.update(func(v *view) (branch.Change, error) {
		var backlog string
		if backlog, id, err = v.plan.WithTask(text); err != nil {
			return branch.Change{}, fault.New(fault.Setup, err.Error(), `say what is to be done, as in kelix add "show the total"`)
		}
		before := len(v.plan.Tasks)
		if err := p.edit(v, backlog); err != nil {
			return branch.Change{}, err
		}
		if len(v.plan.Tasks) != before+1 {
			return branch.Change{}, fault.New(fault.Owner, "the backlog ends inside a code fence or a comment, which would hide the task", "close it, then add the task again")
		}
		if problems := v.plan.Tasks[before].Errors(); len(problems) > 0 {
			return branch.Change{}, fault.New(fault.Setup, "the task was not added: "+problems[0].Cause, problems[0].Hint)
		}
		if v.Live {
			return branch.Change{Backlog: backlog}, nil
		}
		return v.planCommit("add " + id), p.reconcile(v, false)
	})
	return id, err
}

// Reopen cancels the tasks' receipts or blocks and makes them ready. It returns
// the IDs of those that were not ready already.
func (p *Project) Reopen(references []string) (ids []string, err error) {
	if err := p.branch.Writable(); err != nil {
		return nil, err
	}
	if err := p.follow(); err != nil {
		return nil, err
	}
	var reopened []*planning.TaskStatus
	_, err = p.update(func(v *view) (branch.Change, error) {
		if reopened, err = v.reopenable(references); err != nil || len(reopened) == 0 {
			return branch.Change{}, err
		}
		change := v.planCommit("reopen "+planning.List(planning.IDs(reopened)), planning.ReopenTrailers(reopened)...)
		change.Backlog, change.State = v.plan.WithReopened(reopened...), ""
		return change, nil
	})
	if err != nil || len(reopened) == 0 {
		return nil, err
	}
	err = p.note(func(l *ledger.Ledger) {
		for _, task := range reopened {
			record := l.Task(task)
			record.Settled, record.Candidate = true, nil
			l.Set(task, record)
		}
	})
	if err == nil && !p.parts.Store.Running() { // a run keeps STATE.md itself
		_, err = p.update(func(v *view) (branch.Change, error) { return v.planCommit(updateSubject), nil })
	}
	return planning.IDs(reopened), err
}

func (v *view) reopenable(references []string) ([]*planning.TaskStatus, error) {
	var tasks []*planning.TaskStatus
	for _, reference := range references {
		task, err := v.task(reference)
		if err != nil {
			return nil, err
		}
		if task.Parked {
			return nil, fault.From(fault.Owner, task.Errors()[0])
		}
		isOpen := (task.State == planning.Ready || task.State == planning.Waiting) && v.ledger.Task(task).Candidate == nil
		if !isOpen && !slices.Contains(tasks, task) {
			tasks = append(tasks, task)
		}
	}
	return tasks, nil
}

// Stop asks any run, now or later, to stop after its current iteration. It
// reports whether one is at work.
func (p *Project) Stop() (running bool, err error) {
	return p.parts.Store.Running(), p.parts.Checkout.SetStopped(true)
}

// Resume undoes Stop, closes the circuit breaker, forgets the agents' limits,
// and lets a gate's failed checks run again.
func (p *Project) Resume() error {
	if err := p.parts.Checkout.SetStopped(false); err != nil {
		return err
	}
	if err := p.parts.Store.UpdateAccount(func(a *ledger.Account) { a.Limits = nil }); err != nil {
		return err
	}
	return p.note(func(l *ledger.Ledger) { l.Breaker, l.Gate, l.BlockedInARow = nil, nil, nil })
}
