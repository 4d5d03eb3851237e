package requests

import (
	"cmp"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// decline blocks the tasks of a request that was closed, and takes their work off the pending branch.
func (q *Requests) decline(v *project.View, r *record, url string) error {
	diagnosis := "its request " + url + " " + wasClosed
	tasks, err := q.unmergedTasks(v)
	if err == nil && len(tasks) > 0 {
		err = q.dropPendingWork(v, q.base, tasks, diagnosis)
	}
	if err == nil {
		v, err = q.Plan.Read()
	}
	if err != nil {
		return err
	}
	for _, task := range tasks {
		q.Report(event.Blocked{Task: task.ID, Diagnosis: diagnosis})
	}
	lacking, err := q.lackingIn(v, q.base)
	if err != nil {
		return err
	}
	return q.save(&record{key: r.key, hash: r.hash, Branch: r.Branch, Head: cmp.Or(q.Git.Remote.Head(r.Branch), r.Head), Declined: project.Digest(lacking...)})
}

// startAgainOnBase is for a base that conflicts with the pending branch. Each unmerged task becomes a
// kept candidate, which is replayed or, if it conflicts, done again. People's commits would be lost so.
func (q *Requests) startAgainOnBase(conflict error) error {
	r, err := q.load(branchKey)
	if head := q.Git.Remote.Head(r.Branch); err != nil || r.Number > 0 && (r.HasPeoplesWork || head != r.Head) {
		return cmp.Or(err, conflict)
	}
	v, err := q.Plan.Read()
	if err != nil {
		return err
	}
	forkPoint, err := q.Repo.MergeBase(v.Tip, q.base)
	if err != nil {
		return err
	}
	tasks, err := q.unmergedTasks(v)
	for i := 0; i < len(tasks) && err == nil; i++ {
		err = q.keepAsCandidate(v, tasks[i])
	}
	if err == nil {
		result := "what is not merged is made again on " + q.Git.Remote.Base
		if q.Settings.IsPerTask() {
			result = "the plan's request no longer changes code: a revert or an acceptance test that it had is left for you to make"
		}
		q.notice(conflict.Error() + ", so " + result)
		err = q.dropPendingWork(v, forkPoint, tasks, "")
	}
	if err != nil {
		return err
	}
	return q.Plan.Follow()
}

func (q *Requests) keepAsCandidate(v *project.View, task *planning.TaskStatus) error {
	commit, err := q.Repo.ReadCommit(task.Commit)
	if err != nil || task.Attested {
		return err
	}
	for _, earlier := range v.Plan.Commits(task) {
		if isKept, err := q.hasReceiptOf(v.Tip, earlier); err != nil || isKept && earlier != commit.Hash {
			return err // its last commit is only a part of its work, so it is done again
		}
	}
	receipts, err := q.changedPaths(commit.Parents[0], commit.Hash, isReceipt)
	if err != nil {
		return err
	}
	kept := ledger.Candidate{Summary: planning.SummaryIn(commit.Message), Trailers: planning.TaskTrailers(task), Brief: task.Brief(), Concerns: planning.ConcernsIn(commit, task)}
	kept.Review = ledger.Review{Accepted: task.Reviewed.Level >= planning.L2 && task.Reviewed.Verdict == planning.Accept, Approved: task.Reviewed.Approved}
	kept.Base = commit.Parents[0]
	if kept.Tree, err = q.Repo.Overlay(commit.Hash, kept.Base, receipts); err != nil {
		return err
	}
	return q.Plan.Note(func(l *ledger.Ledger) { l.Set(task, ledger.Task{Candidate: &kept}) })
}

// dropPendingWork gives the pending branch the code of a commit of the base, and cancels the
// tasks' receipts. With a diagnosis they are blocked, and otherwise ready.
func (q *Requests) dropPendingWork(v *project.View, base string, tasks []*planning.TaskStatus, diagnosis string) error {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(task *planning.TaskStatus) bool { return v.Plan.Task(task.ID) != task })
	backlog := v.Plan.WithReopened(tasks...)
	if diagnosis != "" {
		backlog = v.Plan.WithAllBlocked(tasks, diagnosis)
	}
	tree, err := q.Repo.WithPlan(base, v.With(branch.Change{Backlog: backlog}))
	if err != nil {
		return err
	}
	// The base never had these receipts, so their cancelling needs no file.
	commit, err := q.Repo.Commit(tree, planning.Message(planning.PlanCommitPrefix+"drop the work that is not merged", "", planning.ReopenTrailers(tasks)...), v.Tip)
	if err != nil {
		return err
	}
	return q.Git.Land(v.Tip, commit)
}
