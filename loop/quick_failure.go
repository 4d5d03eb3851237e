package loop

import (
	"fmt"
	"slices"
	"time"

	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/attempt"
	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// An agent that fails at once, with no change and in no way that kelix knows, may lack a key
// or a login. It is tried on another task, and if it says the same there, no task is at fault.
// Where no other task can run, a second failure in the same words does, if those are about access.

// suspect returns the task on which an agent has just failed so, if another task can run first.
func (s state) suspect(v *project.View, only *planning.PhaseStatus) *planning.TaskStatus {
	last := v.Ledger.QuickFailure
	if last == nil || last.InARow > 0 && !last.IsOfOneTask {
		return nil
	}
	task := v.Plan.Task(last.Task)
	queue := s.queue(v, only)
	unsettled := v.Plan.Unsettled(queue)
	if slices.ContainsFunc(queue, func(other *planning.TaskStatus) bool {
		return other != task && !unsettled[other] && v.Ledger.Task(other).Candidate == nil
	}) {
		return task
	}
	return nil
}

// judgeQuickFailure is called after each call of an executor. It returns a fault if the set-up is to blame.
func (s *scheduler) judgeQuickFailure(task string, result attempt.Result) error {
	const firstWait, longestWait = 5 * time.Minute, 4 * time.Hour
	now := result.QuickFailure
	known, err := s.ledger.Read()
	last := known.QuickFailure
	if err != nil || !result.HasCalled || now == nil && last == nil {
		return err
	}
	if now == nil || last == nil || last.Agent != now.Agent || last.Said != now.Said || last.Task == task && last.InARow == 0 && !now.IsOfAccess {
		return s.ledger.Note(func(l *ledger.Ledger) { l.QuickFailure = now })
	}
	now.InARow, now.IsOfOneTask = last.InARow+1, last.Task == task && (last.InARow == 0 || last.IsOfOneTask)
	err = s.ledger.Note(func(l *ledger.Ledger) {
		if l.QuickFailure = now; last.InARow == 0 && !slices.Contains(s.running(), last.Task) {
			l.Refund(last.Task)
		}
		l.Refund(task)
	})
	if err != nil {
		return err
	}
	reason := "the agent fails at once, whatever the task: " + now.Shown
	if now.IsOfOneTask {
		reason = "the agent keeps failing at once, and there is no other task to try it on: " + now.Shown
	}
	var limit ledger.Limit
	err = s.project.Store.UpdateAccount(func(account *ledger.Account) {
		limit = account.Limit(now.Agent, reason, time.Now(), time.Now().Add(min(firstWait<<min(now.InARow-1, 10), longestWait)))
	})
	if err != nil {
		return err
	}
	return fault.New(fault.Setup, reason, fmt.Sprintf("%s; no attempt was charged, and it is tried again after %s, or after kelix resume", role.AccessHint, limit.Until.Local().Format(event.TimeFormat)))
}
