package loop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// firstExhausted returns a task that is out of attempts or of money, and still to be blocked.
func firstExhausted(v *project.View, busy map[string]*assignment) *planning.TaskStatus {
	for _, task := range v.Plan.Tasks {
		// A run may have died between blocking a task and noting that it had.
		isOpen := task.State == planning.Ready || task.State == planning.Blocked && !task.Parked
		if isOpen && busy[task.ID] == nil && diagnosisOf(v, task) != "" {
			return task
		}
	}
	return nil
}

// block gives up on a task, and trips the breaker if the fault looks wider
// than the task.
func (r *runner) block(ctx context.Context, v *project.View, task *planning.TaskStatus) error {
	record := v.Ledger.Task(task)
	// Those that the owner has dealt with since no longer count.
	inARow := append(slices.DeleteFunc(slices.Clone(v.Ledger.BlockedInARow), func(id string) bool {
		other := v.Plan.Task(id)
		return other == nil || other == task || other.State != planning.Blocked
	}), task.ID)
	breaker, err := r.trip(ctx, v, inARow)
	if err != nil {
		return err
	}
	diagnosis := diagnosisOf(v, task)
	_, err = r.Update(func(now *project.View) (branch.Change, error) {
		if still := now.Plan.Task(task.ID); still != nil && diagnosisOf(now, still) != "" && !still.Ticked {
			if err := r.Edit(now, now.Plan.WithBlocked(still, diagnosis)); err != nil {
				return branch.Change{}, err
			}
		}
		if now.Breaker = breaker; breaker != nil {
			if breaker.Circumstances, err = r.Circumstances(now); err != nil {
				return branch.Change{}, err
			}
		}
		return now.PlanCommit("block " + task.ID), nil
	})
	if err != nil {
		return err
	}
	r.report(event.Blocked{Task: task.ID, Diagnosis: diagnosis})
	record.Settled, record.Strikes = true, nil
	return r.Note(func(l *ledger.Ledger) {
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
		return record.Reason
	}
	diagnosis := fmt.Sprintf("attempt %d, the last, failed: %s", record.Failed, record.Reason)
	if record.Debugged != nil && record.Debugged.Diagnosis != "" {
		const longest = 500
		return planning.OneLine(record.Debugged.Diagnosis, longest) + " (" + diagnosis + ")"
	}
	if lines := strings.Split(record.Output, "\n"); record.Output != "" && !strings.HasPrefix(record.Reason, reworkReason) {
		diagnosis += ": " + planning.OneLine(strings.Join(lines[max(0, len(lines)-3):], " "), 160)
	}
	return diagnosis
}

// trip returns why the breaker opens, or nil.
func (r *runner) trip(ctx context.Context, v *project.View, inARow []string) (*ledger.Failure, error) {
	if red, err := r.redTip(ctx, v); err != nil || red != nil {
		return red, err
	}
	if len(inARow) >= v.Config.Loop.BreakerThreshold {
		return &ledger.Failure{Reason: "tasks ended blocked in a row: " + planning.List(inARow)}, nil
	}
	return nil, nil
}

func (r *runner) redTip(ctx context.Context, v *project.View) (*ledger.Failure, error) {
	r.report(event.TipCheckStarted{Commit: v.Tip})
	failed, err := r.checkTip(ctx, v, "tip")
	if fault.Is(err, fault.Setup) {
		failed, err = &failure{reason: err.Error()}, nil
	}
	if r.sawRedTip = failed != nil; failed == nil {
		return nil, err
	}
	return &ledger.Failure{Reason: "with no agent's work on " + r.Branch.Name + ", " + failed.reason, Transcript: failed.transcript, RedTip: true}, nil
}

// probeBreaker closes a breaker whose red tip passes again, as it will once a
// service that the checks need is back. Any other ends the run.
func (r *runner) probeBreaker(ctx context.Context, v *project.View) error {
	if !v.Breaker.RedTip || r.sawRedTip {
		return r.end(NeedsOwner)
	}
	if red, err := r.redTip(ctx, v); err != nil || red != nil {
		return err
	}
	r.report(event.Notice{Text: "the checks pass again, so the circuit breaker closes"})
	return r.Note(func(l *ledger.Ledger) { l.Breaker, l.BlockedInARow = nil, nil })
}
