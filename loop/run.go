// Package loop runs agents and checks on a project, under the run's lock. It picks
// a task, has a fresh agent attempt it, checks the candidate and lands it, and
// closes phases through their gates. The owner's commands that need an agent or a
// check, such as plan and verify, take the same lock and are here too.
//
// It keeps nothing in memory that the next run would miss, and reaches the world
// only through the interfaces of the packages project and site.
package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/planning"
)

// ErrRunning means that another run holds the repository's lock.
var ErrRunning = fault.New(fault.Later, "another kelix run is at work in this repository", "wait for it, or end it with kelix stop")

// Options limit one run.
type Options struct {
	MaxIterations int    // 0 for the config's
	Phase         string // only this phase
	Workers       int    // 0 for the config's
	Quick         string // add a task with this text, and run only that
	Wait          bool   // sleep through a limit instead of ending
	// Watch, if set, is given all that needs the owner, each time the plan is read.
	Watch func([]planning.Blocker)
}

// Ending says why a run stopped.
type Ending int

// The endings of a run.
const (
	Cut         Ending = iota // by an error or an interrupt
	Finished                  // nothing is left to do
	Stopped                   // as the owner asked
	CapReached                // more could run
	BudgetSpent               // the run's own
	NeedsOwner                // nothing more can run
	Elsewhere                 // other clones have claimed what can
)

// Summary is what a run did, and what it leaves.
type Summary struct {
	Ending   Ending
	Branch   string
	Base     string
	Shallow  bool
	Landed   []event.Landed
	Closed   []event.PhaseClosed
	Planned  []string // the tasks that the planner added
	Quick    string   // the one task that was to run
	Proposed int      // tasks that wait for approval
	Flaky    []string // checks that failed, and then passed on the same code
	Spent    ledger.Usage
	Left     int // tasks that are still to run
	Blockers []planning.Blocker

	Elsewhere []Claimed
}

// Run works through the plan until nothing more can run.
func Run(ctx context.Context, p *project.Project, options Options, report func(event.Event)) (Summary, error) {
	r, release, err := begin(ctx, p, options.Workers, report)
	if err != nil {
		return Summary{}, explain(ctx, p.Machine, err)
	}
	defer release()
	r.options = options
	if r.Checkout.Stopped() && options.Quick == "" {
		r.summary.Ending = Stopped
		return r.summary, nil
	}
	err = explain(ctx, p.Machine, r.run(ctx))
	return r.summary, cmp.Or(err, r.noteEnding(ctx, err))
}

func (r *runner) run(ctx context.Context) error {
	if err := r.connect(); err != nil {
		return err
	}
	if r.remote != nil {
		defer r.remote.Renew()()
	}
	err := r.start()
	if err == nil && r.options.Quick != "" {
		err = r.addQuick()
	}
	if err != nil {
		return err
	}
	for err == nil && r.summary.Ending == Cut {
		var free *runner
		if free, err = r.freeWorker(); err == nil {
			err = free.bear(free.step(ctx))
		}
	}
	r.until(r.isIdle)
	err = cmp.Or(err, r.failure)
	if halted, ok := errors.AsType[halt](err); ok {
		r.summary.Ending, err = halted.ending, nil
	}
	// The plan is recorded however the run ends; its first error explains the rest.
	finishErr := r.conclude()
	r.prune()
	return cmp.Or(err, finishErr)
}

// start refuses a project that cannot run, before anything is written.
func (r *runner) start() error {
	if err := r.Branch.Writable(); err != nil {
		return err
	}
	v, err := r.Read()
	if err != nil {
		return err
	}
	if _, err := v.Scope(r.options.Phase); err != nil {
		return err
	}
	return r.Follow()
}

// step reads the project afresh and starts the one thing that is due.
func (r *runner) step(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := r.exchange(); err != nil {
		return err
	}
	v, err := r.sync()
	if err == nil {
		err = r.settleClaims(v, false)
	}
	if err != nil {
		return err
	}
	r.watchBlockers(v)
	r.followQuick(v)
	only, err := v.Scope(r.options.Phase)
	if err != nil {
		return err
	}
	if task := firstExhausted(v, r.busy); task != nil {
		return r.block(ctx, v, task)
	}
	switch active := v.Plan.Active; {
	case len(v.Ledger.Ideas) > 0:
		return r.enterIdeas()
	case len(v.Ledger.Landings) > 0:
		return r.followUp()
	case r.Checkout.Stopped():
		return r.end(Stopped)
	case r.summary.Quick != "":
	case only != nil && only.State == planning.Closed:
		return r.end(Finished)
	case only != nil && only != active:
		return fault.New(fault.Owner, fmt.Sprintf("phase %s cannot start while %s is open", only.ID, active.ID), "phases run in order; see "+planning.Command("gate", active.ID))
	case r.isOthers(remote.Gate):
	case v.IsGatesTurn() && !r.isIdle():
		return r.waitForOthers() // what they land would void its checks
	case v.IsGatesTurn():
		return r.whenClaimed(remote.Gate, func() error { return r.closePhase(ctx, v) })
	}
	return r.work(ctx, v, only)
}
