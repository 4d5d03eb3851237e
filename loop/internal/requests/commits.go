package requests

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

func isInPlan(path string) bool { return strings.HasPrefix(path, planning.Folder+"/") }

func isReceipt(path string) bool {
	return strings.HasPrefix(path, planning.Path(planning.ReceiptsFolder)+"/")
}

func (q *Requests) changedPaths(from, to string, keep func(path string) bool) (paths []string, err error) {
	changes, err := q.Repo.Changes(from, to)
	for _, change := range changes {
		if keep(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}

func (q *Requests) reaches(tip, commit string) (bool, error) {
	older, err := q.Repo.MergeBase(tip, commit)
	return older == commit, err
}

// pushWork puts a task's work on its branch: as its one commit, until there is a history to keep.
func (q *Requests) pushWork(r *record) error {
	head, next := q.Git.Remote.Head(r.Branch), r.Work.Commit
	heeded := cmp.Or(r.Heeded, &rework{From: r.Head})
	r.KeepsHistory = r.KeepsHistory || heeded.isAskedFor()
	if err := q.takePeoplesCommits(r); err != nil {
		return err
	}
	if head != "" && r.KeepsHistory {
		var err error
		if next, err = q.commitRework(r, cmp.Or(heeded.From, head)); err == nil && head != heeded.From {
			next, err = q.mergeInto(head, next)
		}
		if err != nil {
			return err
		}
	}
	if next == "" {
		q.notice("somebody has changed the same lines on " + r.Branch + " meanwhile, so " + r.Task + " runs again")
		r.Due, r.Heeded = &rework{ID: project.Digest(r.hash, head), From: head, Words: heeded.Words, Heard: heeded.Heard}, nil
		return q.save(r)
	}
	if r.Heard = append(r.Heard, heeded.Heard...); heeded.isAskedFor() {
		r.Answer = reworkAnswer(heeded, r.Work.Summary, head, next)
	}
	r.Pushed, r.Heeded = r.Work.Commit, nil
	return q.saveWithHead(r, next)
}

func (q *Requests) saveWithHead(r *record, head string) error {
	if head == q.Git.Remote.Head(r.Branch) {
		r.Head = head
		return q.save(r)
	}
	r.Head, r.HeadSince = head, time.Now()
	return q.save(r, q.moveBranch(r, head))
}

// commitRework returns the work as a commit after the one that it started from. A base that
// has moved is merged first, so that the commit shows the rework alone.
func (q *Requests) commitRework(r *record, from string) (string, error) {
	if isSame, err := q.Plan.SameCode(from, r.Work.Commit); err != nil || isSame && r.Heeded.isAskedFor() {
		return from, cmp.Or(err, q.keepReceipt(r, from))
	}
	work, err := q.Repo.ReadCommit(r.Work.Commit)
	if err != nil {
		return "", err
	}
	merged, conflicts, err := q.Repo.Merge(from, r.Work.Base)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 && !r.HasPeoplesWork { // a forge cannot rebase a branch whose conflicts a merge has resolved
		return r.Work.Commit, nil
	}
	// An agent's edits to the plan are dropped, but not those that people have pushed.
	peoples, err := q.changedPaths(r.Work.Base, merged, func(path string) bool { return isInPlan(path) && !isReceipt(path) && !slices.Contains(conflicts, path) })
	if err != nil {
		return "", err
	}
	tree, err := q.Repo.Overlay(r.Work.Commit, merged, peoples)
	if err != nil {
		return "", err
	}
	switch hasBase, err := q.reaches(from, r.Work.Base); {
	case err != nil:
		return "", err
	case len(conflicts) > 0:
		return q.Repo.Commit(tree, work.Message, from, r.Work.Base)
	case !hasBase:
		if from, err = q.Repo.Commit(merged, q.mergeMessage(r), from, r.Work.Base); err != nil {
			return "", err
		}
	}
	return q.Repo.Commit(tree, work.Message, from)
}

// keepReceipt is for rework that has changed nothing, so that the branch keeps the file that it has.
func (q *Requests) keepReceipt(r *record, head string) error {
	receipts, err := q.changedPaths(r.Work.Tree, head, isReceipt)
	if len(receipts) > 0 {
		r.Receipt = receipts[len(receipts)-1]
	}
	return err
}

func (q *Requests) mergeMessage(r *record) string {
	return planning.Message(planning.PlanCommitPrefix+"merge "+q.Git.Remote.Base+" into "+r.Branch, "")
}

// mergeInto adds a commit to a branch that people have pushed to meanwhile. It returns "" if they conflict.
func (q *Requests) mergeInto(head, commit string) (string, error) {
	if isThere, err := q.reaches(head, commit); err != nil || isThere {
		return head, err
	}
	tree, conflicts, err := q.Repo.Merge(head, commit)
	if err != nil || len(conflicts) > 0 {
		return "", err
	}
	return q.Repo.Commit(tree, planning.Message(planning.PlanCommitPrefix+"merge the rework with what was pushed meanwhile", ""), head, commit)
}

// replayCommit returns the tree of onto with the commit's changes, or "" if they conflict.
func (q *Requests) replayCommit(commit planning.Commit, onto string) (string, error) {
	tree, err := q.Repo.Tree(commit.Hash)
	if err != nil || len(commit.Parents) != 1 {
		return "", err
	}
	return q.Repo.Replay(ledger.Changes{Base: commit.Parents[0], Tree: tree}, onto)
}
