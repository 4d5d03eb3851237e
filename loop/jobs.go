package loop

import (
	"cmp"
	"context"
	"errors"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/internal/attempt"
	"kelix/loop/internal/block"
	"kelix/loop/internal/check"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// startJob has a worker do a job in a goroutine of its own. What the work returns is
// then called by the scheduler, with the worker free again.
func (s *scheduler) startJob(w *worker, j job, work func() (finish func() error)) {
	w.job = &j
	go func() {
		finish := work()
		s.requests <- func() {
			w.job = nil
			err := finish()
			if err == nil {
				s.lostSites = 0
			}
			s.fail(s.recoverLostSite(w, err))
		}
	}()
}

// startAttempt has a worker go on with a task's kept candidate, or else call a fresh agent.
func (s *scheduler) startAttempt(ctx context.Context, w *worker, v *project.View, task *planning.TaskStatus) (err error) {
	a := &attempt.Attempt{View: role.ViewOf(v), Branch: s.project.Branch.Name, Task: task, Record: v.Ledger.Task(task), CandidateRef: s.project.CandidateRef(task)}
	a.Stakes, a.RedTip, a.IsToBeMerged = attempt.StakesOf(v, task), s.state.redTip, s.project.Branch.IsReview()
	kept := a.Record.Candidate
	if kept != nil && !attempt.Exists(s.project.Repo, &kept.Changes) {
		a.Record.Candidate = nil
		return s.project.NoteTask(task, a.Record)
	}
	steps := w.attemptSteps(v)
	if v.Config.Forge.IsPerTask() {
		request, err := s.aimAtRequest(w, a)
		if request == nil {
			return err
		}
		request.divert(&steps.Lander)
	}
	if kept == nil {
		if a.Reservation, _, err = s.budget.Reserve(v.Config.WithExecutor(v.ExecutorChoice(task)), config.Executor); a.Reservation == nil {
			return err // a reviewer has taken the last call
		}
	}
	if err := s.announce(w, v, a); err != nil {
		if a.Reservation != nil {
			a.Reservation.Release()
		}
		return err
	}
	awaitLook := s.watchCheckout(a)
	s.startJob(w, jobOf(task, a.Record), func() func() error {
		result := steps.Run(ctx, a)
		reportChanges := awaitLook()
		return func() error {
			reportChanges()
			return s.finishAttempt(w, task.ID, result)
		}
	})
	return nil
}

// announce tells the owner and other commands of an attempt, if nothing would waste it.
func (s *scheduler) announce(w *worker, v *project.View, a *attempt.Attempt) error {
	isKept := a.Reservation == nil
	if !isKept {
		if err := s.preflight().Check(v, a.Reservation.Agent); err != nil {
			return err
		}
		if err := s.supplyDocuments(w, v, a); err != nil {
			return err
		}
		s.state.iterations++
		s.state.hasTriedTip, s.gateTries = false, gateTries{}
	}
	w.log.Report(event.AttemptStarted{Task: a.Task.ID, Title: a.Task.Title, Attempt: a.Number(), Of: a.Record.Limit(a.Task.Attempts), Kept: isKept})
	err := s.ledger.Note(func(l *ledger.Ledger) {
		l.Running, l.Uncommitted = append(s.running(), a.Task.ID), l.Uncommitted || !isKept
	})
	if err != nil || isKept {
		return err
	}
	if err := s.project.Branch.Write(v.Snapshot, branch.Change{State: a.State()}); !errors.Is(err, branch.ErrMoved) {
		return err
	}
	return nil
}

func (s *scheduler) finishAttempt(w *worker, task string, result attempt.Result) error {
	if err := s.judgeQuickFailure(task, result); err != nil {
		return err
	}
	if result.WasNoWork {
		s.state.iterations-- // the cap is on work, and a fallback or another node may yet do some
	}
	if result.FailedProjectCheck {
		s.state.failedInARow++
	}
	switch failed := result.Failure; {
	case failed == nil:
		s.state.failedInARow = 0
	case failed.Ending == outcome.Overlaps:
		s.state.cannotLand[task] = true
	case failed.Ending == outcome.Asked && result.Err == nil:
		return w.planWriter().AddQuestion(task, failed.Reason)
	case failed.Ending != outcome.Interrupted && failed.Ending != outcome.Held && len(s.running()) == 0: // another worker would have trees that no ledger names
		s.pruneAttempts()
	}
	return result.Err
}

func (s *scheduler) startDebugger(ctx context.Context, w *worker, v *project.View, task *planning.TaskStatus) error {
	debugger, view, record := w.debugger(v), role.ViewOf(v), v.Ledger.Task(task)
	if v.Config.Forge.IsPerTask() { // it is to see the unmerged work that the attempts were built on
		start, err := s.forge.Start(v.Tip, task)
		if err != nil {
			return err
		}
		view.Tip = cmp.Or(start.Onto, view.Tip)
	}
	s.startJob(w, jobOf(task, record), func() func() error {
		err := debugger.DebugTask(ctx, view, task, record)
		return func() error { return err }
	})
	return nil
}

// checkTip returns the command that fails on the tip, or nil. Meanwhile no job starts, but those at work go on.
func (s *scheduler) checkTip(ctx context.Context, w *worker, v *project.View) (failed *check.Command, err error) {
	checker, isDone := w.checker(), false
	go func() {
		found, checkErr := block.TryTip(ctx, checker, v)
		s.requests <- func() { failed, err, isDone = found, checkErr, true }
	}()
	s.serveUntil(nil, func() bool { return isDone })
	s.state.sawRedTip = failed != nil
	return failed, err
}

// tryTipBeforeAgent ends the run if no agent could get its work through the checks.
func (s *scheduler) tryTipBeforeAgent(ctx context.Context, w *worker, v *project.View, task *planning.TaskStatus) error {
	p := s.project
	if err := s.preflight().Check(v, s.state.offerFor(v, task).Agent); err != nil {
		return err
	}
	failed, err := s.checkTip(ctx, w, v)
	if err == nil && failed != nil {
		err = s.missing(w).Fault(v, failed)
	}
	if err != nil {
		return err
	}
	if s.state.hasTriedTip = true; failed != nil {
		w.log.Report(event.Notice{Text: "the tip is red: " + failed.Reason})
	}
	if err := block.NoteTip(p, v, p.Branch.Name, failed); err != nil {
		return err
	}
	return block.StopOnHinderedTip(p, v, p.Branch.Name, failed)
}
