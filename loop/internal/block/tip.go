package block

import (
	"context"

	"kelix/loop/event"
	"kelix/loop/internal/check"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// TipPlan is where the tip's result is noted.
type TipPlan interface {
	TipKey(v *project.View) (ledger.TipKey, error)
	Circumstances(v *project.View) (string, error)
	Note(update func(*ledger.Ledger)) error
}

// TryTip runs the project's checks with no agent's work, and returns the command that fails, or nil.
func TryTip(ctx context.Context, checker check.Checker, v *project.View) (*check.Command, error) {
	checker.Shell.Log.Report(event.TipCheckStarted{Commit: v.Tip})
	result, err := checker.RunTwice(ctx, v.Config, "tip", v.Tip, v.Config.Verify.Commands)
	return result.Failed, err
}

// NoteTip remembers the tip's result. A tip that is still red, with the plan as it was when
// a task failed to mend it, opens the breaker again.
func NoteTip(plan TipPlan, v *project.View, branch string, failed *check.Command) (err error) {
	const longestReason, longestOutput = 300, 2000
	var tip ledger.Tip
	if tip.TipKey, err = plan.TipKey(v); err != nil {
		return err
	}
	if failed != nil {
		tip.GivenUpOn, tip.Red = v.Ledger.Tip.GivenUpOn, &ledger.RedTip{
			Reason: planning.OneLine(failed.Reason, longestReason), Output: prompt.Excerpt(failed.Output, longestOutput),
			Lines: project.FailureLines(failed.Output), Transcript: failed.Transcript,
		}
	}
	if err := plan.Note(func(l *ledger.Ledger) { l.Tip = tip }); err != nil || failed == nil || tip.GivenUpOn != v.PlanState() {
		return err
	}
	return openBreaker(plan, v, branch, tip.Red, func(*ledger.Ledger) {})
}

// StopOnHinderedTip opens the breaker before an agent is paid, if the sandbox seems to be why the tip is red.
// That is a guess from the output, so it does so only once for a tip, and the owner can overrule it.
func StopOnHinderedTip(plan TipPlan, v *project.View, branch string, failed *check.Command) error {
	if failed == nil || failed.Exit.Denied == "" {
		return nil
	}
	key, err := plan.TipKey(v)
	if err != nil || key == v.Ledger.Hindered {
		return err
	}
	return openBreaker(plan, v, branch, &ledger.RedTip{Reason: failed.Reason, Transcript: failed.Transcript}, func(l *ledger.Ledger) { l.Hindered = key })
}

// GiveUpOnTip stops all agents after a task has failed just as the tip does. That is not the task's fault, so its count starts anew.
func GiveUpOnTip(plan TipPlan, v *project.View, branch string, task *planning.TaskStatus, red *ledger.RedTip) error {
	record := v.Ledger.Task(task)
	record.Failed, record.Strikes = 0, nil
	return openBreaker(plan, v, branch, red, func(l *ledger.Ledger) { l.Set(task, record) })
}

func openBreaker(plan TipPlan, v *project.View, branch string, red *ledger.RedTip, also func(*ledger.Ledger)) (err error) {
	breaker := redTipFailure(branch, red.Reason, red.Transcript)
	if breaker.Circumstances, err = plan.Circumstances(v); err != nil {
		return err
	}
	return plan.Note(func(l *ledger.Ledger) {
		l.Breaker, l.Tip.GivenUpOn = breaker, v.PlanState()
		also(l)
	})
}

func redTipFailure(branch, reason, transcript string) *ledger.Failure {
	return &ledger.Failure{Reason: "with no agent's work on " + branch + ", " + reason, Transcript: transcript, RedTip: true}
}
