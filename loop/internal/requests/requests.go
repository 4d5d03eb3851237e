// Package requests takes verified work to a forge as pull requests, and brings back what
// people and CI make of it.
//
// All that it knows is on the remote: a record of each request, under refs/kelix/requests.
// A step first looks whether it was done, then does it, and then replaces the record if no
// other clone has. So any step can be killed and repeated, in any clone.
//
// The files named task* are for a request of one task's own. Those named branch* are for the one
// request that offers the pending branch: all work with requests = "branch", and else only the plan.
package requests

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"kelix/internal/forge"
	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/guard"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/planning"
)

// Plan is the pending branch's.
type Plan interface {
	Read() (*project.View, error)
	Update(edit func(*project.View) (branch.Change, error)) (*project.View, error)
	CommitEdits(subject string, edit func(*project.View) (project.Edits, error)) (*project.View, error)
	AppendTask(v *project.View, text string) (*planning.TaskStatus, error)
	Edit(v *project.View, backlog string) error
	Note(update func(*ledger.Ledger)) error
	CandidateRef(task *planning.TaskStatus) string
	SameCode(a, b string) (bool, error)
	Follow() error
}

// Repo makes the commits of requests.
type Repo interface {
	ReadCommit(hash string) (planning.Commit, error)
	Walk(tip string, others []string, visit func(planning.Commit)) error
	MergeBase(a, b string) (string, error)
	Tree(commit string) (string, error)
	File(treeish, path string) (text string, found bool, err error)
	Tracks(treeish, path string) (bool, error)
	Changes(from, to string) ([]guard.Change, error)
	PlanFiles(treeish string) (branch.Files, error)
	WithPlan(treeish string, files branch.Files) (tree string, err error)
	Merge(ours, theirs string) (tree string, conflicts []string, err error)
	Replay(changes ledger.Changes, onto string) (tree string, err error)
	Overlay(treeish, other string, paths []string) (tree string, err error)
	Commit(tree, message string, parents ...string) (string, error)
	Draft(tree, message string, parents ...string) (string, error)
	SetRef(name, hash string) error
}

// Git is the way to the remote's refs, and to the pending branch.
type Git struct {
	Remote *remote.Remote
	// Sync fetches, and publishes the pending branch.
	Sync func() error
	// TakeBase returns the base's tip as last fetched, after making it the one that the pending branch is to follow.
	TakeBase func() (string, error)
	// Land moves the pending branch.
	Land func(from, to string) error
}

// Requests is for use by the scheduler alone.
type Requests struct {
	Forge    forge.Forge
	Settings config.Forge
	Git      Git
	Plan     Plan
	Repo     Repo
	Scrub    func(string) string
	Report   func(event.Event)

	base       string                   // the tip that the pending branch has followed
	open       map[string]forge.Request // by branch
	lookedAt   time.Time
	isTrusted  map[string]bool
	stuck      []planning.Blocker
	unchanged  map[string]string
	hasMerged  bool
	hasOffered bool // since the last look
}

// List asks for the open requests, which also tries the token.
func (q *Requests) List(ctx context.Context) error {
	open, err := q.Forge.OpenRequests(ctx, q.Git.Remote.Base)
	q.open = map[string]forge.Request{}
	for _, request := range open {
		q.open[request.Branch] = request
	}
	return err
}

// FollowBase merges the base, as last fetched, into the pending branch.
func (q *Requests) FollowBase() (err error) {
	if q.base, err = q.Git.TakeBase(); err != nil {
		return err
	}
	if err = q.Plan.Follow(); errors.Is(err, branch.ErrConflict) {
		err = q.startAgainOnBase(err)
	}
	return err
}

func (q *Requests) fetchBase() error {
	if err := q.Git.Sync(); err != nil {
		return err
	}
	return q.FollowBase()
}

// Step does what is due before the scheduler reads the plan: at a run's start and now and
// then a look at all requests, and otherwise only the offer of new work.
func (q *Requests) Step(ctx context.Context) error {
	const lookAgain = 5 * time.Minute
	switch {
	case q.lookedAt.IsZero():
		return q.look(ctx)
	case time.Since(q.lookedAt) > lookAgain:
		return q.lookAfresh(ctx)
	case q.hasOffered:
		return q.offerNew(ctx)
	case q.Settings.IsPerTask():
		return q.noteInLedger() // other clones may have offered work
	}
	return nil
}

func (q *Requests) lookAfresh(ctx context.Context) error {
	if err := q.List(ctx); err != nil {
		return err
	}
	if err := q.fetchBase(); err != nil {
		return err
	}
	return q.look(ctx)
}

// look takes in all that has happened on the forge.
func (q *Requests) look(ctx context.Context) error {
	q.lookedAt, q.isTrusted, q.stuck, q.unchanged, q.hasMerged = time.Now(), map[string]bool{}, nil, map[string]string{}, false
	err := q.eachRecord(func(v *project.View, r *record) error { return q.follow(ctx, v, r) })
	if err == nil {
		err = q.takeIssues(ctx)
	}
	if err == nil && q.hasMerged {
		return q.lookAfresh(ctx)
	}
	return cmp.Or(err, q.noteInLedger())
}

// offerNew opens or updates the requests of the tasks that this run has verified.
func (q *Requests) offerNew(ctx context.Context) error {
	q.hasOffered = false
	err := q.eachRecord(func(v *project.View, r *record) error {
		task := v.Plan.Task(r.Task)
		if !r.isFor(task) || r.Due != nil || r.Pushed == r.Work.Commit {
			return nil
		}
		delete(q.open, r.Branch) // it may have been merged or closed while the agent was at work
		if request, err := q.find(ctx, r); err != nil {
			return err
		} else if hasEnded(request) {
			return q.followEnded(ctx, r, request)
		}
		_, err := q.offerTask(ctx, v, task, r)
		return err
	})
	return cmp.Or(err, q.noteInLedger())
}

// Finish ends a run. It tells the requests whose rework has been blocked, and offers what
// the pending branch has and the base lacks.
func (q *Requests) Finish(ctx context.Context) error {
	if q.lookedAt.IsZero() {
		return nil
	}
	if q.hasOffered {
		if err := q.offerNew(ctx); err != nil {
			return err
		}
	}
	err := q.eachRecord(func(v *project.View, r *record) error {
		if task := v.Plan.Task(r.Task); r.isFor(task) && r.Due != nil && !r.Due.IsGivenUp && r.Number > 0 {
			return q.followBlocked(ctx, v, task, r)
		}
		return nil
	})
	if err == nil {
		err = q.offerPending(ctx)
	}
	return cmp.Or(err, q.noteInLedger())
}

func (q *Requests) offerPending(ctx context.Context) error {
	v, err := q.Plan.Read()
	if err != nil {
		return err
	}
	r, err := q.load(branchKey)
	if err != nil {
		return err
	}
	if r.Number > 0 && r.Pushed != v.Tip { // it may have been merged or closed while the run was at work
		if request, err := q.Forge.Request(ctx, r.Number); err != nil || request.State != forge.Open {
			return err
		}
	}
	if err := q.offerBranch(ctx, v, r); !errors.Is(err, remote.ErrChanged) { // else another clone is at it
		return err
	}
	return nil
}

// eachRecord passes over one that another clone changes meanwhile, and leaves it to that clone.
func (q *Requests) eachRecord(visit func(*project.View, *record) error) error {
	v, err := q.Plan.Read()
	if err != nil {
		return err
	}
	records, err := q.loadAll()
	if err != nil {
		return err
	}
	// Requests are opened in the backlog's order.
	place := func(key string) int {
		if task := v.Plan.Task(records[key].Task); task != nil {
			return task.Line
		}
		return 0
	}
	keys := slices.Sorted(maps.Keys(records))
	slices.SortStableFunc(keys, func(a, b string) int { return place(a) - place(b) })
	for _, key := range keys {
		base := q.base
		if err = visit(v, records[key]); err != nil && !errors.Is(err, remote.ErrChanged) {
			return err
		}
		if q.base != base {
			if v, err = q.Plan.Read(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *Requests) follow(ctx context.Context, v *project.View, r *record) error {
	if r.key == branchKey {
		return q.followBranch(ctx, v, r)
	}
	return q.followTask(ctx, v, r)
}

func (q *Requests) notice(text string) { q.Report(event.Notice{Text: text}) }

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}
