package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/internal/block"
	"kelix/loop/internal/budget"
	"kelix/loop/internal/outcome"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
)

// scheduler is the one goroutine that owns a run's state. It reads the project, lets next
// decide, and either does the step itself or gives it to a worker. Meanwhile it does what
// the workers ask of it, which is above all to land what they bring.
type scheduler struct {
	*session
	state   state
	summary *Summary
	err     error // the first; no job starts after it

	gateTries   gateTries
	isForgeDown bool
	quickTitle  string
	oldBlockers map[string]bool // those that have been there since the run began
	checkout    checkoutWatch
}

func newScheduler(s *session, summary *Summary) *scheduler {
	return &scheduler{session: s, summary: summary, state: state{phase: s.options.Phase, maxIterations: s.options.MaxIterations, cannotLand: map[string]bool{}, claims: s.clones}}
}

func (s *scheduler) run(ctx context.Context) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	if s.clones.IsShared() {
		defer s.clones.Remote.Renew()()
	}
	if err := s.prepare(); err != nil {
		return err
	}
	for s.err == nil && s.summary.Ending == Cut {
		if w := s.freeWorker(); s.err == nil {
			s.fail(s.recoverLostSite(w, s.step(ctx, w)))
		}
	}
	s.serveUntil(nil, func() bool { return len(s.running()) == 0 })
	s.finishWatch()
	if ended, ok := errors.AsType[endOfRun](s.err); ok {
		s.summary.Ending, s.err = ended.ending, nil
	} else if errors.Is(s.err, outcome.ErrOutOfTime) {
		s.summary.Ending, s.err = OutOfTime, nil
	}
	// The plan is recorded however the run ends; its first error explains the rest.
	v, err := s.commitPlan()
	if s.forge != nil && err == nil {
		err = s.offerAtEnd(ctx)
		v, _ = s.project.Read() // it has just been read
	}
	if v != nil {
		s.summarise(v)
	}
	s.prune()
	return cmp.Or(s.err, err)
}

func (s *scheduler) fail(err error) { s.err = cmp.Or(s.err, err) }

// prepare refuses a project that cannot run, before anything is written.
func (s *scheduler) prepare() error {
	if err := s.project.Branch.Writable(); err != nil {
		return err
	}
	v, err := s.project.Read()
	if err == nil {
		_, err = v.Scope(s.options.Phase)
	}
	if err == nil {
		err = s.project.Follow()
	}
	if err == nil && s.options.Quick != "" {
		err = s.addQuick()
	}
	return err
}

// step reads the project afresh, and starts the one thing that is due.
func (s *scheduler) step(ctx context.Context, w *worker) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := s.syncRemote(); err != nil {
		return err
	}
	if s.forge != nil {
		if err := s.forge.Step(ctx); err != nil {
			s.isForgeDown = true
			return err
		}
	}
	v, err := w.planWriter().Sync()
	if err == nil {
		err = s.clones.SettleClaims(v, s.running(), false)
	}
	if err == nil {
		err = s.readOffers(v.Config)
	}
	var isTipKnown bool
	if err == nil {
		isTipKnown, s.state.redTip, err = s.project.TipResult(v)
	}
	if s.state.isTipUnknown = !isTipKnown; err != nil {
		return err
	}
	s.watchBlockers(v)
	s.followQuick(v)
	s.state.isStopped, s.state.jobs = s.project.Checkout.Stopped(), nil
	for _, other := range s.workers {
		if other.job != nil {
			s.state.jobs = append(s.state.jobs, *other.job)
		}
	}
	due := next(v, s.state)
	if mayStart, err := s.claim(w, v, due); err != nil || !mayStart {
		return err
	}
	return s.do(ctx, w, v, due)
}

func (s *scheduler) readOffers(c config.Config) (err error) {
	s.state.offers = map[string]budget.Offer{}
	for _, choice := range c.ExecutorChoices() {
		if s.state.offers[choice], err = s.budget.Offer(c.WithExecutor(choice), config.Executor); err != nil {
			return err
		}
	}
	s.state.offer, err = s.budget.Offer(c, config.Executor)
	return err
}

// claim keeps other clones from the step's work. Until it has, the run goes round again.
func (s *scheduler) claim(w *worker, v *project.View, due step) (mayStart bool, err error) {
	switch due.action {
	case attemptTask, resumeCandidate, debugTask:
		return s.clones.ClaimTask(w.planWriter(), v.Tip, due.task)
	case closePhase:
		return s.clones.Claim(remote.Gate)
	case reviewUnphased:
		return s.clones.Claim(remote.Review)
	case planPhase, writeTests:
		return s.clones.Claim(remote.Planning)
	default:
		return true, nil
	}
}

func (s *scheduler) do(ctx context.Context, w *worker, v *project.View, due step) error {
	switch due.action {
	case attemptTask, resumeCandidate:
		return s.startAttempt(ctx, w, v, due.task)
	case debugTask:
		return s.startDebugger(ctx, w, v, due.task)
	case tryTip:
		return s.tryTipBeforeAgent(ctx, w, v, due.task)
	case giveUpOnTip:
		s.state.sawRedTip = true
		return block.GiveUpOnTip(s.project, v, s.project.Branch.Name, due.task, s.state.redTip)
	case blockTask:
		failed, err := s.checkTip(ctx, w, v)
		if err != nil {
			return err
		}
		return block.Task(s.project, v, due.task, block.RedTip(s.project.Branch.Name, failed), w.log.Report)
	case recheckTip: // a red tip passes again once a service that the checks need is back
		if failed, err := s.checkTip(ctx, w, v); err != nil || failed != nil {
			return err
		}
		w.log.Report(event.Notice{Text: "the checks pass again, so the circuit breaker closes"})
		return cmp.Or(block.NoteTip(s.project, v, s.project.Branch.Name, nil), s.ledger.Note(func(l *ledger.Ledger) { l.Breaker, l.BlockedInARow = nil, nil }))
	case addIdeas:
		return w.planWriter().AddIdeas()
	case followUp:
		return w.planWriter().FollowUp(s.running())
	case closePhase:
		return s.tryGate(ctx, w, v)
	case checkClosed:
		return w.gate(v).CheckClosed(ctx, v)
	case writeTests:
		return w.tester(v).WriteTests(ctx, v)
	case reviewUnphased:
		return w.gate(v).ReviewUnphased(ctx, v)
	case planPhase:
		added, err := w.planner(v).PlanActive(ctx, v)
		s.summary.Planned = append(s.summary.Planned, added...)
		return err
	case waitForLimit:
		return w.waitForLimit(ctx, config.Executor, v.ExecutorChoice(due.task), *s.state.offerFor(v, due.task).Limit)
	case waitForWorkers:
		s.waitForWorkers()
	case endRun:
		if due.notice != "" {
			w.log.Report(event.Notice{Text: due.notice})
		}
		s.summary.Ending, s.summary.Elsewhere = due.ending, due.elsewhere
	}
	return due.fault
}

// serveUntil does what workers ask until a condition holds, and reports whether that came before the timeout.
func (s *scheduler) serveUntil(timeout <-chan time.Time, condition func() bool) bool {
	for !condition() {
		select {
		case request := <-s.requests:
			request()
		case <-timeout:
			return false
		}
	}
	for { // nobody is kept waiting through the next step
		select {
		case request := <-s.requests:
			request()
		default:
			return true
		}
	}
}

// freeWorker waits for a worker with nothing to do.
func (s *scheduler) freeWorker() *worker {
	isFree := func(w *worker) bool { return w.job == nil }
	s.serveUntil(nil, func() bool { return slices.ContainsFunc(s.workers, isFree) })
	w := s.workers[slices.IndexFunc(s.workers, isFree)]
	w.openSite()
	return w
}

// waitForWorkers lets the busy workers go on until one has finished. It also
// returns now and then, since the owner may have added work.
func (s *scheduler) waitForWorkers() {
	const lookAgain = 2 * time.Second
	if s.serveUntil(time.After(lookAgain), func() bool { return len(s.running()) < len(s.state.jobs) }) {
		return
	}
	for _, w := range s.workers {
		if w.job == nil && len(w.launchers) > 0 {
			w.closeSite() // a busy one may be queueing for its node
		}
	}
}
