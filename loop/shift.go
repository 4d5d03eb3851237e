package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
	"kelix/planning"
)

// shift is one run, from taking the lock to giving it back: what its workers share.
type shift struct {
	*project.Project
	*turn
	sharing
	options Options
	summary Summary

	workers []*runner
	busy    map[string]*assignment // by task
	failure error                  // the first that a worker has met
	losses  int                    // of sites, since a worker last finished its job
	reds    int                    // candidates that have failed a check of the project since one landed
	train   train
	jobs    chan struct{} // has a place for each check that may run at once

	quickTitle string
	iterations int
	calls      int             // that are about to be made, or are running
	unpaid     int             // of those, the ones that the account does not have yet
	today      ledger.Usage    // as the account last had it
	setAside   map[string]bool // tasks that cannot land in this run
	limited    map[string]bool // agents that this run has found limited since one last worked
	sawRedTip  bool            // so that one run asks once
	standing   map[string]bool // the blockers that have stood since the run began
}

// runner is one worker of a run.
type runner struct {
	*shift
	number int
	report func(event.Event)
	isBusy bool

	open        func(launcher string) site.Site
	launchers   []string // the first is in use; none for this machine
	local, site site.Site
	workspace   site.Worktree // the agent's
	checker     site.Worktree // where no agent goes
	reviewer    site.Worktree // where nothing that an executor left can sway the verdict
	hooks       site.Worktree // on this machine, where the owner's hooks are
}

// assignment is a task that a worker has.
type assignment struct {
	files []string // that it is expected to change
	alone bool
}

// begin takes the lock, clears up after a run that died, and returns the first
// worker, whose turn it is.
func begin(ctx context.Context, p *project.Project, workers int, report func(event.Event)) (r *runner, release func(), err error) {
	unlock, err := p.Store.LockRun()
	if err != nil {
		return nil, nil, err
	}
	if unlock == nil {
		return nil, nil, ErrRunning
	}
	ended, forget, err := p.Shell.Recover()
	if err != nil {
		unlock()
		return nil, nil, err
	}
	if ended > 0 {
		report(event.Notice{Text: fmt.Sprintf("ended %d leftover processes of a run that died", ended)})
	}
	c, _ := p.ConfigAt(p.Branch.Base) // the first reading of the plan says what is wrong with it
	workers = max(1, cmp.Or(workers, c.Loop.Workers))
	s := &shift{
		Project: p, turn: newTurn(), jobs: make(chan struct{}, cmp.Or(c.Verify.Jobs, workers)),
		busy: map[string]*assignment{}, setAside: map[string]bool{}, limited: map[string]bool{},
		summary: Summary{Branch: p.Branch.Name, Base: p.Branch.Base, Shallow: p.Repo.Shallow()},
	}
	s.Lock()
	for i := range workers {
		at := i % max(1, len(c.Launchers))
		s.workers = append(s.workers, &runner{
			shift: s, number: i + 1, launchers: slices.Concat(c.Launchers[at:], c.Launchers[:at]),
			report: func(e event.Event) { report(event.OfWorker{Worker: i + 1, Event: e}) },
			open:   func(launcher string) site.Site { return politeSite{p.Site(ctx, launcher, i+1), s.turn} },
		})
	}
	s.workers[0].arrive()
	return s.workers[0], func() {
		for _, worker := range s.workers {
			worker.leave()
		}
		forget()
		unlock()
	}, nil
}

// arrive gives the worker its site, unless it has one. That starts nothing yet.
func (r *runner) arrive() {
	if r.site != nil {
		return
	}
	r.local = r.open("")
	if r.site = r.local; len(r.launchers) > 0 {
		r.site = r.open(r.launchers[0])
	}
	r.workspace, r.checker, r.reviewer = r.site.Worktree("agent"), r.site.Worktree("check"), r.site.Worktree("review")
	r.hooks = r.local.Worktree("agent")
}

func (r *runner) leave() {
	if r.site != nil && len(r.launchers) > 0 {
		r.local.Close()
	}
	if r.site != nil {
		r.site.Close()
	}
	r.site = nil
}

func (s *shift) isIdle() bool { return len(s.busy) == 0 }

// freeWorker waits for a worker with nothing to do, or for one to fail.
func (s *shift) freeWorker() (*runner, error) {
	free := func() int { return slices.IndexFunc(s.workers, func(r *runner) bool { return !r.isBusy }) }
	s.until(func() bool { return free() >= 0 })
	worker := s.workers[free()]
	worker.arrive()
	return worker, s.failure
}

// assign has the worker do a job on a task, while the run goes on.
func (r *runner) assign(task *planning.TaskStatus, record ledger.Task, job func() error) error {
	r.isBusy, r.busy[task.ID] = true, assignmentOf(task, record)
	go r.back(func() {
		err := job()
		if err == nil {
			r.losses = 0
		}
		err = r.bear(err)
		r.failure, r.isBusy = cmp.Or(r.failure, err), false
		delete(r.busy, task.ID)
		r.changed.Broadcast()
	})
	return nil
}

// bear takes the loss of a site in its stride: the worker moves on to the next
// launcher, and a later step finds the job still to be done.
func (r *runner) bear(err error) error {
	lost, isLost := errors.AsType[*site.LostError](err)
	if !isLost {
		return err
	}
	r.report(event.Notice{Text: "a worker is lost, at no cost in attempts: " + r.Secrets.Scrub(lost.Cause)})
	r.leave()
	hint := "keep whatever clears the state folder away from it"
	if len(r.launchers) > 0 {
		r.launchers, hint = slices.Concat(r.launchers[1:], r.launchers[:1]), "try [workers] launcher by hand"
	}
	r.arrive()
	if r.losses++; r.losses > 2*(len(r.workers)+len(r.launchers)) {
		return fault.New(fault.Later, "the workers keep getting lost: "+r.Secrets.Scrub(lost.Cause), hint+"; no attempt was charged").With(r.Secrets.Scrub(lost.Output))
	}
	return nil
}

// waitForOthers lets the busy workers go on until one has finished. It also
// returns now and then, since the owner may have added work.
func (s *shift) waitForOthers() error {
	const lookAgain = 2 * time.Second
	busy, expired := len(s.busy), false
	timer := time.AfterFunc(lookAgain, func() {
		s.back(func() { expired = true })
		s.changed.Broadcast()
	})
	defer timer.Stop()
	s.until(func() bool { return len(s.busy) < busy || expired })
	for _, worker := range s.workers {
		if expired && !worker.isBusy && len(worker.launchers) > 0 {
			worker.leave() // a busy one may be queueing for its node
		}
	}
	return nil
}

// end ends the run, once no worker has anything left to finish.
func (s *shift) end(ending Ending) error {
	if !s.isIdle() {
		return s.waitForOthers()
	}
	s.summary.Ending = ending
	return nil
}
