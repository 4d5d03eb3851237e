package loop

import (
	"errors"
	"maps"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/ledger"
	"kelix/planning"
)

// errNamed means that sync committed IDs, which outdates what it read.
var errNamed = errors.New("tasks were given IDs")

// sync reads the project, and writes what the backlog lacks: IDs, and ticks
// for the verified tasks.
func (r *runner) sync() (*view, error) {
	if err := r.branch.Writable(); err != nil {
		return nil, err
	}
	v, err := r.update(func(v *view) (branch.Change, error) {
		change := branch.Change{Backlog: v.plan.Synced()}
		if v.plan.Unnamed() {
			change = v.planCommit("give IDs to new tasks")
		}
		return change, r.reconcile(v, change.Backlog != v.plan.Source())
	})
	if err == nil && v.plan.Unnamed() {
		return nil, errNamed
	}
	return v, err
}

// reconcile brings the ledger in line with the view, before the plan is
// written. A run can die at any point, so a landing is entered here, from its
// receipt, and nowhere else.
func (p *Project) reconcile(v *view, writing bool) error {
	given := v.plan.GivenIDs()
	breakerCleared := v.ledger.Breaker != nil && v.breaker == nil
	landed := slices.DeleteFunc(slices.Clone(v.plan.Tasks), func(task *planning.TaskStatus) bool {
		return task.State != planning.Verified || v.ledger.Tasks[task.ID].Candidate == nil
	})
	if len(landed) == 0 && !breakerCleared && (!writing || v.ledger.Uncommitted) && maps.EqualFunc(given, v.ledger.GivenIDs, slices.Equal) {
		return nil
	}
	for _, task := range landed {
		if err := p.parts.Repo.SetRef(p.candidateRef(task), ""); err != nil {
			return err
		}
	}
	return p.note(func(l *ledger.Ledger) {
		l.GivenIDs, l.Uncommitted = given, l.Uncommitted || writing
		if breakerCleared {
			l.Breaker, l.BlockedInARow = nil, 0
		}
		for _, task := range landed {
			l.Set(task, ledger.Task{Failed: l.Task(task).Failed, Settled: true})
			l.BlockedInARow = 0
		}
	})
}

// finish makes the run's plan commit. A run that did nothing and has no news
// for STATE.md makes none, whatever the owner has pending.
func (r *runner) finish() error {
	var due bool
	v, err := r.update(func(v *view) (branch.Change, error) {
		r.summarise(v)
		due = v.ledger.Uncommitted || v.plan.Synced() != v.plan.Source() || v.state("").Outdates(v.Files[planning.StateFile].Text)
		if !due {
			return branch.Change{}, nil
		}
		return v.planCommit("update the plan"), r.reconcile(v, true)
	})
	if err != nil || !due && v.ledger.Current == "" {
		return err
	}
	if err := r.note(func(l *ledger.Ledger) { l.Uncommitted, l.Current = false, "" }); err != nil || len(r.summary.Landed) == 0 {
		return err
	}
	r.parts.Repo.Tidy()
	return nil
}

func (r *runner) summarise(v *view) {
	r.summary.Blockers = v.blockers()
	r.summary.Left = planning.Count(v.plan.Tasks, planning.Ready) + planning.Count(v.plan.Tasks, planning.Waiting)
}
