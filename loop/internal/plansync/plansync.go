// Package plansync writes into the plan what the receipts and the ledger say: IDs, ticks,
// STATE.md, and what agents have asked, proposed and learnt.
package plansync

import (
	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// Plan reads and writes the project's plan.
type Plan interface {
	Update(edit func(*project.View) (branch.Change, error)) (*project.View, error)
	CommitEdits(subject string, edit func(*project.View) (project.Edits, error)) (*project.View, error)
	SendBack(subject string, choose func(*project.View) []planning.Reopening) (ids []string, err error)
	Edit(v *project.View, backlog string) error
	Reconcile(v *project.View, writing bool) error
	RecordLostWork(v *project.View) (change branch.Change, isDue bool, err error)
	Restored(v *project.View) (ids []string, err error)
	Note(update func(*ledger.Ledger)) error
}

// Writer is for use by the scheduler alone.
type Writer struct {
	Plan   Plan
	Branch interface{ Writable() error }
	Repo   interface {
		Shallow() bool
		PlanFiles(treeish string) (branch.Files, error)
	}
	Reopen func(ids []string) error
	Report func(event.Event)
}

// Sync reads the project, and writes what the backlog lacks: IDs, and ticks for the
// verified tasks. It also records work that the owner has lost by accident, or brought back.
func (w Writer) Sync() (*project.View, error) {
	const tries = 10
	if err := w.Branch.Writable(); err != nil {
		return nil, err
	}
	for range tries {
		var hasLostWork bool
		v, err := w.Plan.Update(func(v *project.View) (change branch.Change, err error) {
			if change, hasLostWork, err = w.Plan.RecordLostWork(v); err != nil || hasLostWork {
				return change, err
			}
			if change.Backlog = v.Plan.Synced(); v.Plan.Unnamed() {
				change = v.PlanCommit("give IDs to new tasks")
			}
			return change, w.Plan.Reconcile(v, change.Backlog != v.Plan.Source())
		})
		if err != nil {
			return v, err
		}
		restored, err := w.Plan.Restored(v)
		if len(restored) > 0 {
			err = w.Reopen(restored)
		}
		if err != nil || !v.Plan.Unnamed() && !hasLostWork && len(restored) == 0 {
			return v, err
		}
	}
	return nil, fault.New(fault.Setup, "the IDs written to "+planning.Path(planning.BacklogFile)+" do not stay there", "see whether a git filter or an editor rewrites the file")
}

// CommitIfDue makes the run's plan commit. A run that did nothing and has no news for STATE.md
// makes none, whatever the owner has pending. It returns the view, if it got one.
func (w Writer) CommitIfDue(running []string) (*project.View, error) {
	var isDue bool
	v, err := w.Plan.Update(func(v *project.View) (branch.Change, error) {
		outdates := v.State("").Outdates
		if v.Config.SharedRemote() != "" {
			outdates = v.State("").OutdatesShared
		}
		// A shallow clone knows less than whoever wrote the file.
		isDue = v.Ledger.Uncommitted || v.Plan.Synced() != v.Plan.Source() || !w.Repo.Shallow() && outdates(v.Files[planning.StateFile].Text)
		if !isDue {
			return branch.Change{}, nil
		}
		return v.PlanCommit(project.UpdateSubject), w.Plan.Reconcile(v, true)
	})
	if err != nil || !isDue && len(v.Ledger.Running) == 0 {
		return v, err
	}
	return v, w.Plan.Note(func(l *ledger.Ledger) { l.Uncommitted, l.Running = len(running) > 0, running })
}

// CommitNow commits the plan as it stands.
func (w Writer) CommitNow() error {
	_, err := w.Plan.Update(func(v *project.View) (branch.Change, error) {
		return v.PlanCommit(project.UpdateSubject), w.Plan.Reconcile(v, true)
	})
	return err
}

// Lists reports whether the backlog that a commit holds has the task.
func (w Writer) Lists(commit string, task *planning.TaskStatus) (bool, error) {
	files, err := w.Repo.PlanFiles(commit)
	return err == nil && planning.Lists(files.Backlog(), task.Task), err
}
