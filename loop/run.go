// Package loop runs agents and checks on a project, under the run's lock. It picks
// a task, has a fresh agent attempt it, checks the candidate and lands it, and
// closes phases through their gates. The owner's commands that need an agent or a
// check, such as plan and verify, take the same lock and are here too.
//
// This package has the scheduler and the wiring; each job is a package under internal.
// It keeps nothing in memory that the next run would miss, and reaches the world
// only through the interfaces of the packages project and site.
package loop

import (
	"cmp"
	"context"
	"errors"
	"time"

	"kelix/internal/shortage"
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
	// MaxDuration, unless 0, is when the run ends whatever it is doing, and keeps that for the next.
	MaxDuration time.Duration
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
	OutOfTime                 // by the options' MaxDuration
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
	// HasForge is set if work goes to a forge, and Requests then lists what waits there.
	HasForge bool
	Requests []project.OpenRequest
}

// Claimed is work that another clone has claimed.
type Claimed struct {
	Work string
	remote.Claim
}

// Run works through the plan until nothing more can run. Neither report nor
// the options' Watch is called by two goroutines at once.
func Run(ctx context.Context, p *project.Project, options Options, report func(event.Event)) (Summary, error) {
	s, release, err := openSession(ctx, p, options, report)
	if err != nil {
		return Summary{}, blameMachine(ctx, p.Machine, err)
	}
	defer release()
	summary := Summary{Branch: p.Branch.Title(), Base: p.Branch.Base, HasForge: p.Forge.IsOn, Shallow: p.Repo.Shallow()}
	if p.Checkout.Stopped() && options.Quick == "" {
		summary.Ending = Stopped
		return summary, nil
	}
	// The sites outlast the deadline, so that an agent's unfinished work can be taken in.
	limited, stopClock := withMaxDuration(ctx, options.MaxDuration)
	defer stopClock()
	err = blameMachine(ctx, p.Machine, newScheduler(s, &summary).run(limited))
	summary.Landed, summary.Closed, summary.Flaky, summary.Spent = s.reporter.landed, s.reporter.closed, s.reporter.flaky, s.budget.Spent()
	return summary, cmp.Or(err, s.noteFault(ctx, err))
}

// blameMachine names the disk or the shortage that is behind an error which nothing else accounts for.
func blameMachine(ctx context.Context, machine project.Machine, err error) error {
	if short := shortage.Of(err); short != nil {
		return short
	}
	if _, isKnown := errors.AsType[*fault.Error](err); err == nil || isKnown || ctx.Err() != nil {
		return err
	}
	return cmp.Or(machine.Room(), err)
}

// noteFault keeps what cut the run short, if it is for the owner to mend,
// so that status can say it long after cron's mail is gone.
func (s *session) noteFault(ctx context.Context, cause error) error {
	var ending planning.Blocker
	if cause != nil {
		if errors.Is(cause, context.Cause(ctx)) || fault.Is(cause, fault.Later) && !s.clones.IsDown() && s.lostSites == 0 {
			return nil
		}
		ending.Kind, ending.Cause = planning.IsFault, "the last run ended early: "+s.project.Secrets.Scrub(cause.Error())
		if known, ok := errors.AsType[*fault.Error](cause); ok {
			ending.Hint = known.Hint
		}
	}
	if l, err := s.ledger.Read(); err != nil || l.Fault == ending {
		return err
	}
	return s.ledger.Note(func(l *ledger.Ledger) { l.Fault = ending })
}
