package requests

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/internal/outcome"
	"kelix/loop/ledger"
	"kelix/loop/remote"
	"kelix/planning"
)

// Start is where an attempt at a task begins, when the task is to have a request of its own.
type Start struct {
	// Onto is the base with the unmerged work that the task depends on. It is "" if those conflict with each other.
	Onto string
	// For rework, Changes is what the request has, Earlier is that too if it conflicts with the base, and Words say what to do.
	Changes, Earlier *ledger.Changes
	Words            []string

	record    *record
	isStacked bool
}

// Start changes nothing.
func (q *Requests) Start(task *planning.TaskStatus) (start Start, err error) {
	start.isStacked = len(task.Unmerged()) > 0
	if start.Onto, err = q.stack(task.Unmerged()); err != nil || start.Onto == "" {
		return start, err
	}
	if start.record, err = q.load(taskKey(task.ID)); err != nil {
		return start, err
	}
	r := start.record
	if r.Due == nil && r.Head != "" {
		r.Due = &rework{From: r.Head, Words: []string{"The task has been reworded since. Make the work fit what it asks now."}}
	}
	if r.Due == nil || r.Due.IsReplay || r.Due.From == "" {
		return start, nil
	}
	start.Words = r.Due.Words
	return start, q.startFromRequest(&start)
}

// stack returns the base with the tasks' work on it, or "" if that conflicts.
func (q *Requests) stack(tasks []*planning.TaskStatus) (onto string, err error) {
	onto = q.base
	for _, task := range tasks {
		r, err := q.load(taskKey(task.ID))
		switch {
		case err != nil || r.hash == "":
			return "", err
		case r.Work.Base == onto:
			onto = r.Work.Commit
			continue
		}
		tree, err := q.Repo.Replay(r.Work.Changes, onto)
		if err != nil || tree == "" {
			return "", err
		}
		if onto, err = q.Repo.Draft(tree, planning.Message(task.ID+", not yet merged: "+q.Scrub(task.Title), ""), onto); err != nil {
			return "", err
		}
	}
	return onto, nil
}

// startFromRequest merges the request's branch into the start. Where the two conflict, kelix's
// own changes are left for the agent to make again, and people's keep their markers.
func (q *Requests) startFromRequest(start *Start) error {
	r := start.record
	tree, conflicts, err := q.Repo.Merge(start.Onto, r.Due.From)
	if err != nil {
		return err
	}
	dropped, err := q.changedPaths(start.Onto, tree, isInPlan)
	if err != nil {
		return err
	}
	var marked, own []string
	for _, file := range slices.DeleteFunc(conflicts, isInPlan) {
		if slices.Contains(r.PeoplesFiles, file) {
			marked = append(marked, file)
		} else {
			own = append(own, file)
		}
	}
	if len(marked) > 0 {
		start.Words = append(start.Words, fmt.Sprintf("The base has moved on, and conflicts with the request in %s. Resolve the markers there, and keep what people have changed.", strings.Join(marked, ", ")))
	}
	if len(own) > 0 {
		start.Earlier = &r.Work.Changes
		start.Words = append(start.Words, fmt.Sprintf("The base has moved on, and conflicts with the request in %s. Those files are as the base has them now: make the task's change to them again. The earlier diff is in %s.",
			strings.Join(own, ", "), planning.Path("earlier.diff")))
	}
	start.Changes = &ledger.Changes{Base: start.Onto}
	start.Changes.Tree, err = q.Repo.Overlay(tree, start.Onto, append(dropped, own...))
	return err
}

// Verified is what an attempt has brought.
type Verified struct {
	Task   *planning.TaskStatus
	Work   ledger.Candidate
	Record ledger.Task
	Used   ledger.Usage // by all of this clone's calls for the task
}

// Land publishes verified work in its record, in one step with giving up the task's claim.
func (q *Requests) Land(start Start, done Verified) error {
	r, id := *start.record, done.Task.ID
	receipts, err := q.changedPaths(done.Work.Tree, done.Work.Commit, isReceipt)
	if err != nil || len(receipts) == 0 {
		return errors.Join(err, errors.New("the commit of "+id+" has no receipt in its tree"))
	}
	r.Task, r.Fingerprint, r.Receipt, r.IsStacked = id, planning.Fingerprint(done.Task.Title), receipts[0], start.isStacked
	r.Work, r.Raised, r.Upheaval = q.publishable(done.Work), done.Record.Raised, q.Scrub(done.Record.Upheaval)
	if r.Branch == "" { // a name of its own, so that no other request has ever had it
		r.Branch = fmt.Sprintf("%s%s-%.7s", branch.OwnPrefix, planning.PlainName(id), r.Work.Commit)
	}
	if r.Used == nil {
		r.Used = map[string]ledger.Usage{}
	}
	r.Used[q.Git.Remote.Clone.ID] = done.Used
	if r.Due != nil && (r.Heeded == nil || !r.Due.IsReplay) {
		r.Heeded = r.Due
	}
	r.Due = nil
	err = q.replace(&r, nil, []remote.Key{remote.Task(id)})
	if errors.Is(err, remote.ErrChanged) {
		return &outcome.Failure{Ending: outcome.ClaimLost, Reason: "its request has been merged, closed or changed meanwhile"}
	}
	q.hasOffered = q.hasOffered || err == nil
	return err
}

// publishable leaves out what the checks printed, and masks secrets in the agent's words.
func (q *Requests) publishable(work ledger.Candidate) ledger.Candidate {
	work.Review.Checked, work.Review.ChangedTests, work.Arrived = "", "", nil
	work.Summary, work.NoTest, work.Concerns = q.Scrub(work.Summary), q.Scrub(work.NoTest), slices.Clone(work.Concerns)
	for i := range work.Concerns {
		work.Concerns[i].Text = q.Scrub(work.Concerns[i].Text)
	}
	work.Lessons = slices.Clone(work.Lessons)
	for i := range work.Lessons {
		work.Lessons[i] = q.Scrub(work.Lessons[i])
	}
	return work
}
