package requests

import (
	"context"
	"fmt"
	"slices"

	"kelix/internal/forge"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// followTask takes a task's request as far as it can go without an agent.
func (q *Requests) followTask(ctx context.Context, v *project.View, r *record) error {
	if isMerged, err := q.Repo.Tracks(q.base, r.Receipt); err != nil {
		return err
	} else if isMerged {
		return q.finishMerged(ctx, r)
	}
	task := v.Plan.Task(r.Task)
	if _, isListed := q.open[r.Branch]; isListed && (r.IsClosed || r.isFor(task) && isBlockedByClosing(task)) {
		return q.followReopened(ctx, v, r)
	}
	if r.IsClosed && (task == nil || task.State.Finished()) {
		return q.remove(r)
	} else if r.IsClosed {
		return nil
	}
	request, err := q.find(ctx, r)
	isOpen := request.State == forge.Open
	switch {
	case err != nil:
		return err
	case hasEnded(request):
		return q.followEnded(ctx, r, request)
	case (task == nil || task.State.Finished()) && !isOpen:
		return q.remove(r)
	case !r.isFor(task) || task.State.Finished():
		return nil
	case r.Due != nil && isOpen:
		return q.followBlocked(ctx, v, task, r)
	case r.Due != nil:
		return nil
	}
	if isOffered, err := q.offerTask(ctx, v, task, r); err != nil || !isOffered {
		return err
	}
	return q.review(ctx, v, r)
}

// offerTask reports whether the request then has the task's work, and no more is due.
func (q *Requests) offerTask(ctx context.Context, v *project.View, task *planning.TaskStatus, r *record) (isOffered bool, err error) {
	switch {
	case r.IsStacked && len(task.Unmerged()) > 0:
		return false, nil
	case r.IsStacked:
		return false, q.sendOntoBase(r, "")
	case r.Pushed != r.Work.Commit || q.Git.Remote.Head(r.Branch) == "":
		err = q.pushWork(r)
	default:
		err = q.notePeoplesCommits(r)
	}
	if err == nil && r.Due == nil {
		err = q.describe(ctx, r, func() (text, error) { return q.taskText(v, task, r) })
	}
	if err == nil && r.Due == nil {
		err = q.sendAnswer(ctx, r)
	}
	return r.Due == nil, err
}

// review finds what is due for an open request: rework, a replay, or its merge.
func (q *Requests) review(ctx context.Context, v *project.View, r *record) error {
	said, err := q.listen(ctx, r)
	if err != nil {
		return err
	}
	if said.rework != nil {
		r.Due, r.RedRounds = said.rework, 0
		q.notice(fmt.Sprintf("%s is to be reworked, as %s asks", r.Task, planning.List(said.authors)))
		return q.save(r)
	}
	if _, conflicts, err := q.Repo.Merge(q.base, r.Head); err != nil {
		return err
	} else if len(conflicts) > 0 {
		return q.sendOntoBase(r, planning.List(conflicts))
	}
	return q.followCI(ctx, v, r, said)
}

// sendOntoBase has the work made again on the base. What people have pushed or asked for must
// outlast that, so an agent then goes on from the request, and does not start afresh.
func (q *Requests) sendOntoBase(r *record, conflicts string) error {
	r.Due = &rework{ID: project.Digest(r.hash, q.base), From: r.Head, IsReplay: !r.KeepsHistory}
	if conflicts != "" {
		q.notice(fmt.Sprintf("the request of %s conflicts with %s in %s", r.Task, q.Git.Remote.Base, conflicts))
	}
	return q.save(r)
}

// followBlocked tells a request that its rework has failed, and lets people's next words start it again.
func (q *Requests) followBlocked(ctx context.Context, v *project.View, task *planning.TaskStatus, r *record) error {
	if task.State != planning.Blocked || task.Parked {
		return nil
	}
	if !r.Due.IsGivenUp {
		r.Due.IsGivenUp, r.Heard, r.Answer = true, append(r.Heard, r.Due.Heard...), blockedAnswer(r.Due, task)
		if err := q.save(r); err != nil {
			return err
		}
	}
	if err := q.sendAnswer(ctx, r); err != nil {
		return err
	}
	if err := q.notePeoplesCommits(r); err != nil {
		return err
	}
	said, err := q.listen(ctx, r)
	if err != nil || said.rework == nil {
		return err
	}
	// The block goes first: were it left, the new words would be answered with the old diagnosis.
	if err := q.unblock(v, task); err != nil {
		return err
	}
	said.rework.Words = slices.Concat(r.Due.Words, said.rework.Words)
	r.Due, r.RedRounds = said.rework, 0
	return q.save(r)
}

func (q *Requests) unblock(v *project.View, task *planning.TaskStatus) error {
	_, err := q.Plan.CommitEdits("reopen "+task.ID, func(now *project.View) (project.Edits, error) {
		if still := now.Plan.Task(task.ID); still != nil && still.State == planning.Blocked {
			return project.BacklogEdit(now.Plan.WithReopened(still)), nil
		}
		return nil, nil
	})
	if err == nil {
		err = q.Plan.Note(func(l *ledger.Ledger) { l.Set(task, ledger.Task{Failed: v.Ledger.Task(task).Failed, Settled: true}) })
	}
	if err != nil {
		return err
	}
	return q.Git.Sync()
}
