package loop

import (
	"context"
	"errors"
	"maps"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

// sync reads the project, and writes what the backlog lacks: IDs, and ticks
// for the verified tasks.
func (r *runner) sync() (*project.View, error) {
	if err := r.Branch.Writable(); err != nil {
		return nil, err
	}
	const tries = 10
	for range tries {
		var hasLostWork bool
		v, err := r.Update(func(v *project.View) (branch.Change, error) {
			note, isDue, err := r.RecordLostWork(v)
			if hasLostWork = isDue; err != nil || isDue {
				return note, err
			}
			change := branch.Change{Backlog: v.Plan.Synced()}
			if v.Plan.Unnamed() {
				change = v.PlanCommit("give IDs to new tasks")
			}
			return change, r.Reconcile(v, change.Backlog != v.Plan.Source())
		})
		if err != nil {
			return v, err
		}
		restored, err := r.Restored(v)
		if len(restored) > 0 {
			_, err = steer.Reopen(r.Project, restored)
		}
		if err != nil || !v.Plan.Unnamed() && !hasLostWork && len(restored) == 0 {
			return v, err
		}
	}
	return nil, fault.New(fault.Setup, "the IDs written to "+planning.Path(planning.BacklogFile)+" do not stay there", "see whether a git filter or an editor rewrites the file")
}

// finish makes the run's plan commit. A run that did nothing and has no news
// for STATE.md makes none, whatever the owner has pending.
func (r *runner) finish() error {
	var due bool
	v, err := r.Update(func(v *project.View) (branch.Change, error) {
		r.summarise(v)
		due = v.Ledger.Uncommitted || v.Plan.Synced() != v.Plan.Source()
		outdates := v.State("").Outdates
		if v.Config.Git.Remote != "" {
			outdates = v.State("").OutdatesShared
		}
		// A shallow clone knows less than whoever wrote the file.
		due = due || !r.Repo.Shallow() && outdates(v.Files[planning.StateFile].Text)
		if !due {
			return branch.Change{}, nil
		}
		return v.PlanCommit(project.UpdateSubject), r.Reconcile(v, true)
	})
	if err != nil || !due && len(v.Ledger.Running) == 0 {
		return err
	}
	return r.Note(func(l *ledger.Ledger) { l.Uncommitted, l.Running = !r.isIdle(), slices.Sorted(maps.Keys(r.busy)) })
}

func (r *runner) summarise(v *project.View) {
	r.summary.Blockers = r.showBlockers(v)
	for i, blocker := range r.summary.Blockers {
		r.summary.Blockers[i].New = r.standing != nil && !r.standing[blocker.Cause]
	}
	r.summary.Proposed = planning.Count(v.Plan.Tasks, planning.Proposed)
	r.summary.Left = planning.Count(v.Plan.Tasks, planning.Ready) + planning.Count(v.Plan.Tasks, planning.Waiting)
}

// watchBlockers keeps those that have stood since the run began. One that
// clears and comes back is news, though its words are the same.
func (r *runner) watchBlockers(v *project.View) {
	standing := map[string]bool{}
	for _, blocker := range r.showBlockers(v) {
		standing[blocker.Cause] = r.standing == nil || r.standing[blocker.Cause]
	}
	r.standing = standing
}

func (r *runner) showBlockers(v *project.View) []planning.Blocker {
	blockers := v.Blockers()
	if r.options.Watch != nil {
		r.options.Watch(blockers)
	}
	return blockers
}

// noteEnding keeps what cut the run short, if it is for the owner to mend,
// so that status can say it long after cron's mail is gone.
func (r *runner) noteEnding(ctx context.Context, cause error) error {
	var ending planning.Blocker
	if cause != nil {
		if errors.Is(cause, context.Cause(ctx)) || fault.Is(cause, fault.Later) && !r.isDown && r.losses == 0 {
			return nil
		}
		ending.Kind, ending.Cause = planning.IsFault, "the last run ended early: "+r.Secrets.Scrub(cause.Error())
		if known, ok := errors.AsType[*fault.Error](cause); ok {
			ending.Hint = known.Hint
		}
	}
	if l, err := r.Store.Ledger(r.Branch.Name); err != nil || l.Fault == ending {
		return err
	}
	return r.Note(func(l *ledger.Ledger) { l.Fault = ending })
}
