package loop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
	"kelix/planning"
)

// attempt is one try at one task.
type attempt struct {
	*runner
	view      *project.View
	task      *planning.TaskStatus
	record    ledger.Task
	candidate ledger.Candidate
	car       *car // its place in the merge train, while it has one
	claimed   bool // the agent says that it is done
	// wasLanding is set once a landing may have begun, in this run or an earlier one.
	wasLanding bool
}

func (r *runner) newAttempt(v *project.View, task *planning.TaskStatus) *attempt {
	return &attempt{runner: r, view: v, task: task, record: v.Ledger.Task(task)}
}

func (a *attempt) number() int { return a.record.Failed + 1 }

// iterate has a fresh agent attempt a task.
func (r *runner) iterate(ctx context.Context, task *planning.TaskStatus, c *call) error {
	defer c.hangUp()
	if err := r.preflight(c.view, c.agent); err != nil {
		return err
	}
	a := r.newAttempt(c.view, task)
	if err := a.announce(); err != nil {
		return err
	}
	err := a.execute(ctx, c)
	if err == nil {
		err = a.deliver(ctx)
	}
	if _, isLost := errors.AsType[*site.LostError](err); isLost && a.record.Candidate == nil {
		r.iterations-- // the cap is on work
	}
	return a.settle(err)
}

// resume goes on with a candidate that an earlier run could not land.
func (r *runner) resume(ctx context.Context, v *project.View, task *planning.TaskStatus) error {
	a := r.newAttempt(v, task)
	a.candidate, a.wasLanding = *a.record.Candidate, true
	if a.candidate.Arrived != nil {
		a.candidate.Changes, a.candidate.Commit, a.candidate.Arrived = *a.candidate.Arrived, "", nil
	}
	if !r.exists(a.candidate.Changes) {
		a.record.Candidate = nil
		return r.NoteTask(task, a.record)
	}
	if err := a.announce(); err != nil {
		return err
	}
	return a.settle(a.deliver(ctx))
}

// exists reports whether git still has changes that the ledger names.
func (r *runner) exists(changes ledger.Changes) bool {
	return r.Repo.Has(changes.Base) && r.Repo.Has(changes.Tree)
}

func (a *attempt) announce() error {
	kept := a.record.Candidate != nil
	a.report(event.AttemptStarted{Task: a.task.ID, Title: a.task.Title, Attempt: a.number(), Of: a.record.Limit(a.task.Attempts), Kept: kept})
	return a.Note(func(l *ledger.Ledger) {
		l.Running, l.Uncommitted = slices.Sorted(maps.Keys(a.busy)), l.Uncommitted || !kept
	})
}

// deliver takes the candidate to the branch, again from the start each time
// that the tip has moved or the train is restacked.
func (a *attempt) deliver(ctx context.Context) error {
	const mostMoves = 10
	if err := a.lookAhead(); err != nil {
		return err
	}
	for moves := 0; ; {
		err := a.deliverOnce(ctx)
		if errors.Is(err, branch.ErrMoved) {
			if moves++; moves < mostMoves {
				continue
			}
			err = fault.New(fault.Later, fmt.Sprintf("%s moves faster than %s can be checked", a.Branch.Name, a.task.ID), "the work is kept for the next run")
		}
		if err = a.alight(ctx, err); !errors.Is(err, errRestack) {
			return err
		}
	}
}

func (a *attempt) deliverOnce(ctx context.Context) error {
	if err := a.screen(); err != nil {
		return err
	}
	ctx, err := a.board(ctx)
	if err != nil {
		return err
	}
	if err := a.commit(ctx); err != nil {
		return err
	}
	if err := a.prove(ctx); err != nil {
		return err
	}
	if err := a.check(ctx); err != nil {
		return err
	}
	if err := a.review(ctx); err != nil {
		return err
	}
	if err := a.hold(); err != nil {
		return err
	}
	return a.land()
}

// screen looks at what the candidate changes, and again whenever that is new.
func (a *attempt) screen() error {
	if err := a.guard(); err != nil {
		return err
	}
	return a.weigh()
}
