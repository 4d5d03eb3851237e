package requests

import (
	"context"
	"fmt"
	"strings"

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
	if request.State == forge.Merged {
		return q.confirmMerged(ctx, r)
	}
	if err := q.block(r, fmt.Sprintf("its request %s %s; the work is still on the branch %s", request.URL, wasClosed, r.Branch)); err != nil {
		return err
	}
	r.IsClosed = true
	return q.save(r)
}

const wasClosed = "was closed without a merge"

func isBlockedByClosing(task *planning.TaskStatus) bool {
	return task.State == planning.Blocked && !task.Parked && strings.Contains(task.Diagnosis, wasClosed)
}

// followReopened goes on with a request that people have opened again. The record
// goes first, so that no clone finds the task ready and without a request.
func (q *Requests) followReopened(ctx context.Context, v *project.View, r *record) error {
	delete(q.open, r.Branch) // the list may be older than another clone's record
	if request, err := q.find(ctx, r); err != nil || request.State != forge.Open {
		return err
	}
	if r.IsClosed {
		r.IsClosed = false
		if err := q.save(r); err != nil {
			return err
		}
		q.notice(r.URL + " has been reopened")
	}
	if task := v.Plan.Task(r.Task); r.isFor(task) && isBlockedByClosing(task) {
		if err := q.unblock(v, task); err != nil {
			return err
		}
	}
	return nil // the next look finds what is due for it
}

// keepLateRework is for a request that was merged while an agent reworked it. That work
// gets a branch of its own, and those who asked for it are told that the merge lacks it.
func (q *Requests) keepLateRework(ctx context.Context, r *record) error {
	if r.Heeded.isAskedFor() && r.Number > 0 {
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
func (q *Requests) finishMerged(ctx context.Context, r *record) error {
	if err := q.keepLateRework(ctx, r); err != nil {
		return err
	}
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
func (q *Requests) confirmMerged(ctx context.Context, r *record) error {
	if err := q.fetchBase(); err != nil {
		return err
	}
	v, err := q.Plan.Read()
	if err != nil {
		return err
	}
	if task := v.Plan.Task(r.Task); !r.isFor(task) || task.State == planning.Verified {
		return q.finishMerged(ctx, r)
	}
	if err := q.block(r, fmt.Sprintf("its request %s was merged, but %s does not have its receipt, as after a revert", r.URL, q.Git.Remote.Base)); err != nil {
		return err
	}
	return q.remove(r)
}

// block publishes the block. That has to come before any change to the record, so that no clone finds the task ready in between.
func (q *Requests) block(r *record, diagnosis string) error {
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
	return nil
}
