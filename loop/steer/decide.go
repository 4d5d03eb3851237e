package steer

import (
	"cmp"
	"fmt"

	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// HeldDiff returns the change of a task that waits for approval, and notes that
// the owner has seen it. The ID is "" if the task is not held.
func HeldDiff(p *project.Project, reference string) (id, patch string, err error) {
	v, err := p.Read()
	if err != nil {
		return "", "", err
	}
	task := v.Plan.Task(reference)
	if task == nil || !v.IsHeld(task) {
		return "", "", nil
	}
	held := v.Held(task)
	if patch, err = p.Repo.Diff(held.Base, held.Tree); err != nil {
		return "", "", err
	}
	noteShown(p, v, task)
	return project.ChangeID(held), p.Secrets.Scrub(patch), nil
}

// NoteShown notes that the owner has seen a held change. It refuses if that is no longer the task's.
func NoteShown(p *project.Project, reference, change string) error {
	v, err := p.Read()
	if err != nil {
		return err
	}
	task, err := v.Task(reference)
	if err == nil {
		err = v.RequireShown(task, change)
	}
	if err == nil {
		noteShown(p, v, task)
	}
	return err
}

func noteShown(p *project.Project, v *project.View, task *planning.TaskStatus) {
	// One who may only read the repository cannot approve either.
	_ = decide(p, v, task, func(record *ledger.Task) { record.Shown = project.ChangeID(v.Held(task)) })
}

// decide changes the record of a held task, unless its change is another by now.
func decide(p *project.Project, v *project.View, task *planning.TaskStatus, change func(*ledger.Task)) error {
	var stale error
	err := p.Note(func(l *ledger.Ledger) {
		record := l.Task(task)
		if project.ChangeID(record.Candidate) != project.ChangeID(v.Ledger.Task(task).Candidate) {
			stale = fault.New(fault.Later, task.ID+" has just changed", "look at it again")
			return
		}
		change(&record)
		l.Set(task, record)
	})
	return cmp.Or(err, stale)
}

// Reject sends a held change back to the executor with the owner's reason, at
// no cost in attempts. A task that has landed is reopened with it.
func Reject(p *project.Project, reference, why, change string) (id string, err error) {
	const longestWhy = 64 << 10
	if why = prompt.Excerpt(why, longestWhy); why == "" {
		return "", fault.New(fault.Setup, "the reason is empty", "say what the agent should do differently")
	}
	v, err := p.Read()
	if err != nil {
		return "", err
	}
	task, err := v.Task(reference)
	if err != nil {
		return "", err
	}
	candidate := v.Ledger.Task(task).Candidate
	isApproved := candidate != nil && candidate.Review.Approved
	switch {
	case change != "" && v.RequireShown(task, change) != nil:
		return "", v.RequireShown(task, change)
	case task.State == planning.Verified:
		return task.ID, rejectLanded(p, task, why)
	case isApproved && p.Store.Running():
		return "", fault.New(fault.Later, task.ID+" is approved, and the run at work may be landing it", "reject it once that run has ended")
	case !v.IsHeld(task) && !isApproved:
		return "", fault.New(fault.Setup, fmt.Sprintf("%s is %s, so there is no change to reject", task.ID, task.State), "to drop a task, remove it from "+planning.Path(planning.BacklogFile))
	}
	return task.ID, decide(p, v, task, func(record *ledger.Task) {
		record.Changes, record.Reason, record.Output = &record.Candidate.Changes, project.RejectedReason, why
		record.Candidate, record.Shown, record.Rejected = nil, "", why
	})
}

func rejectLanded(p *project.Project, task *planning.TaskStatus, why string) error {
	ids, err := p.SendBack("reject "+task.ID, func(now *project.View) []planning.Reopening {
		if task := now.Plan.Task(task.ID); task != nil && task.State == planning.Verified {
			return []planning.Reopening{{Task: task, Why: "the owner has rejected what landed:", Words: why}}
		}
		return nil
	})
	if err != nil || len(ids) == 0 {
		return err
	}
	return p.Note(func(l *ledger.Ledger) {
		record := l.Task(task)
		record.Shown, record.Rejected = "", why
		l.Set(task, record)
	})
}
