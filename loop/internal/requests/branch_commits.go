package requests

import (
	"cmp"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// pushBranch gives the request one commit for each task, with the plan in the last. The pending
// branch's own commits are mostly bookkeeping, and many have been merged as copies.
func (q *Requests) pushBranch(v *project.View, r *record) error {
	head, hasBase := q.Git.Remote.Head(r.Branch), false
	if head != "" && r.Pushed != "" {
		merged, conflicts, err := q.Repo.Merge(head, q.base)
		if err != nil {
			return err
		}
		if isCurrent, err := q.isCurrent(v, merged); err != nil || isCurrent && len(conflicts) == 0 {
			return err
		}
		if hasBase, err = q.reaches(head, q.base); err != nil {
			return err
		}
	}
	if head == "" || !r.KeepsHistory && (!hasBase || q.Settings.IsPerTask()) {
		head = q.base
	}
	head, err := q.withPendingWork(v, head)
	if err != nil {
		return err
	}
	r.Pushed = v.Tip
	return q.saveWithHead(r, head)
}

// isCurrent reports whether a tree has all that is worth a request, and no finished task without its tick.
func (q *Requests) isCurrent(v *project.View, tree string) (bool, error) {
	if lacking, err := q.lackingIn(v, tree); err != nil || len(lacking) > 0 {
		return false, err
	}
	own, ownErr := q.Repo.PlanFiles(v.Tip)
	other, otherErr := q.Repo.PlanFiles(tree)
	return strings.Count(other.Backlog(), "[x]") >= strings.Count(own.Backlog(), "[x]"), cmp.Or(ownErr, otherErr)
}

// withPendingWork returns a commit after head that has the pending branch's tree.
func (q *Requests) withPendingWork(v *project.View, head string) (string, error) {
	tasks, err := q.unmergedTasks(v)
	if err != nil {
		return "", err
	}
	head, hasBase, err := q.withBase(head)
	if err != nil {
		return "", err
	}
	message, parent := "", "" // of the last commit that is new
	for _, hash := range v.Plan.CommitsInOrder(tasks) {
		commit, tree, err := q.replayIfLacking(hash, v.Tip, head)
		if err == nil && tree != "" {
			message, parent = commit.Message, head
			head, err = q.Repo.Commit(tree, message, parent)
		}
		if err != nil {
			return "", err
		}
	}
	tree, err := q.Repo.Tree(v.Tip)
	if err != nil {
		return "", err
	}
	isSameCode, err := q.Plan.SameCode(head, tree)
	if err != nil {
		return "", err
	}
	news, err := q.planNews(v)
	subject := planning.Message(planning.PlanCommitPrefix+cmp.Or(news.title, project.UpdateSubject), "")
	switch {
	case err != nil:
		return "", err
	case !hasBase:
		return q.Repo.Commit(tree, subject, head, q.base)
	case message != "" && isSameCode:
		return q.Repo.Commit(tree, message, parent)
	}
	return q.Repo.Commit(tree, subject, head)
}

// withBase merges the base into a head, unless they conflict.
func (q *Requests) withBase(head string) (_ string, hasBase bool, err error) {
	if hasBase, err = q.reaches(head, q.base); err != nil || hasBase {
		return head, hasBase, err
	}
	tree, conflicts, err := q.Repo.Merge(head, q.base)
	if err != nil || len(conflicts) > 0 {
		return head, false, err
	}
	head, err = q.Repo.Commit(tree, planning.Message(planning.PlanCommitPrefix+"merge "+q.Git.Remote.Base, ""), head, q.base)
	return head, true, err
}

// replayIfLacking returns no tree for a commit that conflicts with the head, that the head has already, or that the tip has dropped.
func (q *Requests) replayIfLacking(hash, tip, head string) (commit planning.Commit, tree string, err error) {
	if isKept, err := q.hasReceiptOf(tip, hash); err != nil || !isKept {
		return commit, "", err
	}
	if isThere, err := q.hasReceiptOf(head, hash); err != nil || isThere {
		return commit, "", err
	}
	if commit, err = q.Repo.ReadCommit(hash); err == nil {
		tree, err = q.replayCommit(commit, head)
	}
	return commit, tree, err
}

// hasReceiptOf reports whether a tree has the file that a commit added for its receipts.
func (q *Requests) hasReceiptOf(treeish, hash string) (bool, error) {
	commit, err := q.Repo.ReadCommit(hash)
	if err != nil || len(commit.Parents) != 1 {
		return false, err
	}
	receipts, err := q.changedPaths(commit.Parents[0], hash, isReceipt)
	if err != nil || len(receipts) == 0 {
		return false, err
	}
	return q.Repo.Tracks(treeish, receipts[0])
}

// decline blocks the tasks of a request that was closed, and takes their work off the pending branch.
func (q *Requests) decline(v *project.View, r *record, url string) error {
	diagnosis := "its request " + url + " was closed without a merge"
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
		q.notice(conflict.Error() + ", so what is not merged is made again on " + q.Git.Remote.Base)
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
