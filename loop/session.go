package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/budget"
	"kelix/loop/internal/check"
	"kelix/loop/internal/clones"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/requests"
	"kelix/loop/internal/train"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
)

// session lasts from taking the run's lock to giving it back. It belongs to the goroutine
// that opened it, which in a run is the scheduler's.
type session struct {
	project   *project.Project
	options   Options
	clones    *clones.Clones
	forge     *requests.Requests // nil without one
	workers   []*worker
	lostSites int // since a worker last finished its job

	// Workers may use these by themselves. For anything else they send a request.
	ledger    branchLedger
	reporter  *reporter
	budget    *budget.Budget
	train     *train.Train
	checkJobs *check.Jobs
	requests  chan func()
}

// openSession takes the lock, and clears up after a run that died.
func openSession(ctx context.Context, p *project.Project, options Options, report func(event.Event)) (s *session, release func(), err error) {
	unlock, err := p.Store.LockRun()
	if err != nil || unlock == nil {
		return nil, nil, cmp.Or[error](err, ErrRunning)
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
	count := max(1, cmp.Or(options.Workers, c.Loop.Workers))
	s = &session{
		project: p, options: options, clones: &clones.Clones{}, ledger: branchLedger{p.Store, p.Branch.Name}, reporter: &reporter{to: report},
		budget: budget.New(p.Store, p, p.Agent.Describe), train: train.New(), checkJobs: check.NewJobs(cmp.Or(c.Verify.Jobs, count), count), requests: make(chan func()),
	}
	for i := range count {
		first := i % max(1, len(c.Launchers))
		s.workers = append(s.workers, newWorker(ctx, s, i+1, slices.Concat(c.Launchers[first:], c.Launchers[:first])))
	}
	s.workers[0].openSite()
	return s, func() {
		for _, w := range s.workers {
			w.closeSite()
		}
		forget()
		unlock()
	}, nil
}

// withRunLock does one of the owner's operations that runs agents or checks, with one worker.
func withRunLock[T any](ctx context.Context, p *project.Project, report func(event.Event), operation func(*worker, *project.View) (T, error)) (result T, err error) {
	s, release, err := openSession(ctx, p, Options{Workers: 1}, report)
	if err != nil {
		return result, err
	}
	defer release()
	if _, err = p.Config(); err == nil {
		err = p.Branch.Writable()
	}
	if err == nil {
		err = p.Follow()
	}
	for again := true; again && err == nil; {
		var v *project.View
		if v, err = p.Read(); err == nil {
			result, err = operation(s.workers[0], v)
		}
		again = outcome.IsSiteLost(err)
		err = s.recoverLostSite(s.workers[0], err)
	}
	if _, ok := errors.AsType[endOfRun](err); ok {
		err = fault.New(fault.Owner, "the run's budget is spent before anything came of it", "raise [budget] per_run_usd")
	}
	return result, err
}

// openRemote returns nil if the config names none.
func openRemote(p *project.Project) (*remote.Remote, error) {
	c, err := p.ConfigAt(p.Branch.Base)
	if c.Forge = p.Forge; err != nil || c.SharedRemote() == "" {
		return nil, err
	}
	link, err := p.Repo.Link(c.SharedRemote(), exchangeTimeout(c))
	if err != nil {
		return nil, err
	}
	unlock, err := p.Store.LockPlan()
	if err != nil {
		return nil, err
	}
	defer unlock()
	clone, err := p.Store.Clone()
	return remote.New(link, remote.Settings{
		Name: c.SharedRemote(), Branch: p.Branch.Name, Base: p.Branch.Base, Clone: clone, Lease: c.Git.Lease,
		RequestBranch: requestBranch(p, c), HasWork: !p.Forge.IsPerTask(),
	}), err
}

// exchangeTimeout lets a renewal wait for one exchange, and still be in time.
func exchangeTimeout(c config.Config) time.Duration {
	const least = 20 * time.Second
	return max(least, c.Git.Lease/3)
}

// connect brings the base and the branch up to what other clones have published.
func (s *session) connect(ctx context.Context) error {
	p := s.project
	shared, err := openRemote(p)
	if err != nil {
		return err
	}
	*s.clones = clones.Clones{Remote: shared, Branch: p.Branch, Ledger: s.ledger, LockPlan: p.Store.LockPlan, Report: s.workers[0].log.Report}
	if p.Forge.IsOn {
		return s.connectForge(ctx)
	}
	return s.clones.Connect()
}

// running lists the tasks that workers have.
func (s *session) running() (ids []string) {
	for _, w := range s.workers {
		if w.job != nil {
			ids = append(ids, w.job.task)
		}
	}
	slices.Sort(ids)
	return ids
}

// branchLedger is the ledger of the run's branch. Any goroutine may use it.
type branchLedger struct {
	store  project.Store
	branch string
}

func (b branchLedger) Read() (ledger.Ledger, error) { return b.store.Ledger(b.branch) }

func (b branchLedger) Note(update func(*ledger.Ledger)) error {
	return b.store.UpdateLedger(b.branch, update)
}
