// Package block gives up on tasks that are out of attempts or of money, and opens the
// circuit breaker if the fault looks wider than one task.
package block

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/internal/check"
	"kelix/loop/internal/review"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// IsDue reports whether a task is still to be blocked.
func IsDue(v *project.View, task *planning.TaskStatus) bool {
	// A run may have died between blocking a task and noting that it had.
	isOpen := task.State == planning.Ready || task.State == planning.Blocked && !task.Parked
	return isOpen && diagnosisOf(v, task) != ""
}

// Plan is where a block is written.
type Plan interface {
	Update(edit func(*project.View) (branch.Change, error)) (*project.View, error)
	Edit(v *project.View, backlog string) error
	Circumstances(v *project.View) (string, error)
	Note(update func(*ledger.Ledger)) error
}

// Task blocks a task. The breaker opens with it if the tip is red, or too many were blocked in a row.
func Task(plan Plan, v *project.View, task *planning.TaskStatus, redTip *ledger.Failure, report func(event.Event)) error {
	// Those that the owner has dealt with since no longer count.
	inARow := append(slices.DeleteFunc(slices.Clone(v.Ledger.BlockedInARow), func(id string) bool {
		other := v.Plan.Task(id)
		return other == nil || other == task || other.State != planning.Blocked
	}), task.ID)
	breaker, diagnosis, record := redTip, diagnosisOf(v, task), v.Ledger.Task(task)
	if breaker == nil && len(inARow) >= v.Config.Loop.BreakerThreshold {
		breaker = &ledger.Failure{Reason: "tasks ended blocked in a row: " + planning.List(inARow)}
	}
	_, err := plan.Update(func(now *project.View) (_ branch.Change, err error) {
		if still := now.Plan.Task(task.ID); still != nil && diagnosisOf(now, still) != "" && !still.Ticked {
			err = plan.Edit(now, now.Plan.WithBlocked(still, diagnosis))
		}
		if now.Breaker = breaker; breaker != nil && err == nil {
			breaker.Circumstances, err = plan.Circumstances(now)
		}
		if err != nil {
			return branch.Change{}, err
		}
		return now.PlanCommit("block " + task.ID), nil
	})
	if err != nil {
		return err
	}
	report(event.Blocked{Task: task.ID, Diagnosis: diagnosis})
	record.Settled, record.Strikes = true, nil
	return plan.Note(func(l *ledger.Ledger) {
		l.Set(task, record)
		l.Breaker, l.BlockedInARow = breaker, inARow
	})
}

// diagnosisOf returns why a task is to be blocked, or "".
func diagnosisOf(v *project.View, task *planning.TaskStatus) string {
	record := v.Ledger.Task(task)
	if !record.Exhausted(task.Attempts) {
		return v.OverBudget(task)
	}
	if record.Hopeless {
		return record.Reason // whole, since it says what is needed of the owner
	}
	const longest = 800
	return planning.OneLine(lastFailure(record), longest)
}

func lastFailure(record ledger.Task) string {
	diagnosis := fmt.Sprintf("attempt %d, the last, failed: %s", record.Failed, record.Reason)
	if record.Debugged != nil && record.Debugged.Diagnosis != "" {
		const longest = 500
		return planning.OneLine(record.Debugged.Diagnosis, longest) + " (" + diagnosis + ")"
	}
	if lines := strings.Split(record.Output, "\n"); record.Output != "" && !strings.HasPrefix(record.Reason, review.ReworkReason) {
		diagnosis += ": " + planning.OneLine(strings.Join(lines[max(0, len(lines)-3):], " "), 160)
	}
	return diagnosis
}

// RedTip returns the breaker for a command that fails on the tip, or nil for none.
func RedTip(branch string, failed *check.Command) *ledger.Failure {
	if failed == nil {
		return nil
	}
	return redTipFailure(branch, failed.Reason, failed.Transcript)
}
