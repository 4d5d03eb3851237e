package requests

import (
	"context"
	"fmt"

	"kelix/internal/forge"
	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/planning"
)

func hasEnded(request forge.Request) bool {
	return request.State == forge.Merged || request.State == forge.Closed
}

// followEnded takes in that a task's request has been merged or closed.
func (q *Requests) followEnded(ctx context.Context, r *record, request forge.Request) error {
	if request.State == forge.Closed {
		return q.blockAndRemove(r, fmt.Sprintf("its request %s was closed without a merge; the work is still on the branch %s", request.URL, r.Branch))
	}
	if err := q.keepLateRework(ctx, r); err != nil {
		return err
	}
	return q.confirmMerged(r)
}

// keepLateRework is for a request that was merged while an agent reworked it. That work
// gets a branch of its own, and those who asked for it are told that the merge lacks it.
func (q *Requests) keepLateRework(ctx context.Context, r *record) error {
	if r.Heeded.isAskedFor() {
		if isSame, err := q.Plan.SameCode(r.Head, r.Work.Commit); err != nil || isSame {
			return err
		}
		name := r.Branch + "-rework"
		r.Answer, r.Heeded = lateAnswer(r.Heeded, name), nil
		if err := q.save(r, remote.Update{Ref: "refs/heads/" + name, Old: q.Git.Remote.Head(name), New: r.Work.Commit}); err != nil {
			return err
		}
		q.notice(r.URL + " was merged before its rework was done, which is kept on the branch " + name)
	}
	return q.sendAnswer(ctx, r)
}

// finishMerged leaves what the task has learnt for the scheduler to write into the plan.
func (q *Requests) finishMerged(r *record) error {
	if len(r.Work.Lessons) > 0 || r.Upheaval != "" {
		landing := ledger.Landing{Task: r.Task, Lessons: r.Work.Lessons, Upheaval: r.Upheaval}
		if err := q.Plan.Note(func(l *ledger.Ledger) { l.Landings = append(l.Landings, landing) }); err != nil {
			return err
		}
	}
	q.notice(fmt.Sprintf("%s is merged into %s", r.Task, q.Git.Remote.Base))
	return q.removeMerged(r)
}

// confirmMerged is for a request that was merged, though the base as last fetched does not show it.
func (q *Requests) confirmMerged(r *record) error {
	if err := q.fetchBase(); err != nil {
		return err
	}
	v, err := q.Plan.Read()
	if err != nil {
		return err
	}
	if task := v.Plan.Task(r.Task); !r.isFor(task) || task.State == planning.Verified {
		return q.finishMerged(r)
	}
	return q.blockAndRemove(r, fmt.Sprintf("its request %s was merged, but %s does not have its receipt, as after a revert", r.URL, q.Git.Remote.Base))
}

// blockAndRemove publishes the block before the record goes, so that no clone finds the task ready in between.
func (q *Requests) blockAndRemove(r *record, diagnosis string) error {
	var isBlocked bool
	_, err := q.Plan.Update(func(v *project.View) (branch.Change, error) {
		task := v.Plan.Task(r.Task)
		if isBlocked = r.isFor(task) && (task.State == planning.Ready || task.State == planning.Waiting); !isBlocked {
			return branch.Change{}, nil
		}
		err := q.Plan.Edit(v, v.Plan.WithBlocked(task, diagnosis))
		return v.PlanCommit("block " + r.Task), err
	})
	if err == nil {
		err = q.Git.Sync()
	}
	if err != nil {
		return err
	}
	if isBlocked {
		q.Report(event.Blocked{Task: r.Task, Diagnosis: diagnosis})
	}
	return q.remove(r)
}
