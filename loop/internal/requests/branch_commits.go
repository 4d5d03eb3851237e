package requests

import (
	"cmp"
	"strings"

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
