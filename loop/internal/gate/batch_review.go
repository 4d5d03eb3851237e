package gate

import (
	"cmp"
	"context"
	"slices"

	"kelix/loop/event"
	"kelix/loop/internal/review"
	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// ReviewUnphased has the landed tasks that are in no phase reviewed together.
func (g Gate) ReviewUnphased(ctx context.Context, v *project.View) error {
	b := v.Batch(nil)
	now, err := g.Plan.Circumstances(v)
	if err != nil {
		return err
	}
	if b.Rounds.Passed != now {
		g.Report(event.TipCheckStarted{Commit: v.Tip})
		result, err := g.Checker.OnTip(ctx, v, "tip")
		if err != nil {
			return err
		}
		if result.Failed != nil {
			result.Printed += "That failed: " + result.Failed.Reason
		}
		b = b.Checked(now, result.Printed)
	}
	_, err = g.reviewBatch(ctx, v, b)
	return err
}

// reviewBatch acts on the verdicts on a batch's parts, and reports whether all accept.
// An accepted part gets its receipts at once, so that no later run pays for it again.
func (g Gate) reviewBatch(ctx context.Context, v *project.View, b project.Batch) (isAccepted bool, err error) {
	var refusal review.Verdict
	parts := partsOf(b)
	for _, tasks := range parts {
		var verdict review.Verdict
		if verdict, err = g.reviewPart(ctx, v, &b, tasks, len(parts) > 1); err != nil {
			break
		}
		if b.Rounds.Unusable, b.Rounds.Verified = 0, ""; !verdict.Accepted {
			refusal = refusal.With(verdict)
			continue
		}
		var accepted project.Batch
		accepted, b = v.SplitBatch(b, tasks)
		accepted.Rounds.Notes = verdict.Notes(tasks)
		if err = g.Plan.CloseBatch(accepted, planning.Review{Level: planning.L1, Verdict: planning.Accept}); err != nil || len(b.Tasks) == 0 {
			return err == nil, err
		}
	}
	if role.IsUnusable(err) {
		err = nil
	}
	if refusal.Text() != "" { // it is paid for, even if a later call was cut short
		err = cmp.Or(g.sendBack(b, refusal), err)
	}
	return false, err
}

// partsOf returns the tasks for each call. A small phase is shown whole, with what was accepted before.
func partsOf(b project.Batch) [][]*planning.TaskStatus {
	const mostTasks = 8
	if b.Phase != nil && len(b.Phase.Verified()) <= mostTasks {
		return [][]*planning.TaskStatus{b.Phase.Verified()}
	}
	calls := (len(b.Tasks) + mostTasks - 1) / mostTasks
	return slices.Collect(slices.Chunk(b.Tasks, (len(b.Tasks)+calls-1)/calls))
}

func (g Gate) reviewPart(ctx context.Context, v *project.View, b *project.Batch, tasks []*planning.TaskStatus, isPart bool) (verdict review.Verdict, err error) {
	if b.Rounds.Verified == "" {
		if b.Rounds.Verified, err = g.verifyAgain(ctx, v, tasks); err != nil {
			return verdict, err
		}
	}
	if err := g.noteRounds(*b); err != nil {
		return verdict, err
	}
	request := review.Request{Tasks: tasks, Input: prompt.Review{Checked: b.Rounds.Checked + b.Rounds.Verified, Landed: true, IsPart: isPart}, Find: v.Plan.Task, Request: role.Request{
		Title: "review " + b.Name(), Phase: b.Key(), Spent: b.Rounds.Unusable,
		OnFailure: func(spent int) error {
			b.Rounds.Unusable = spent
			return g.noteRounds(*b)
		},
	}}
	if isPart {
		request.Title = "review " + planning.List(planning.IDs(tasks))
	}
	if request.Work, request.Input.Summary, err = g.Reviewer.Landed(v.Tip, v.Plan.CommitsInOrder(tasks)); err != nil {
		return verdict, err
	}
	return g.Reviewer.Review(ctx, role.ViewOf(v), request)
}

// verifyAgain returns what the tasks' own commands print on the tip. A failure is
// the reviewer's to judge, since a later task may have been meant to change that.
func (g Gate) verifyAgain(ctx context.Context, v *project.View, tasks []*planning.TaskStatus) (printed string, err error) {
	ran := slices.Clone(v.Config.Verify.Commands)
	for _, task := range tasks {
		for _, command := range task.Verify {
			if slices.Contains(ran, command) {
				continue
			}
			result, err := g.Checker.Run(ctx, v.Config, task.ID, v.Tip, []string{command})
			if err != nil {
				return "", err
			}
			if ran, printed = append(ran, command), printed+"\nFor "+task.ID+":\n"+result.Printed; result.Failed != nil {
				printed += "That fails now: " + result.Failed.Reason + "\n"
			}
		}
	}
	return printed, nil
}

func (g Gate) noteRounds(b project.Batch) error {
	return g.Plan.Note(func(l *ledger.Ledger) { l.SetRounds(b.Key(), b.Rounds) })
}

func (g Gate) sendBack(b project.Batch, verdict review.Verdict) error {
	const longestFindings = 600
	if b.Rounds.Reworks >= project.MostReworks {
		tasks := b.Tasks
		if b.Phase != nil {
			tasks = b.Phase.Verified()
		}
		b.Rounds.Findings, b.Rounds.Notes = planning.OneLine(verdict.Text(), longestFindings), verdict.Notes(tasks)
		return g.noteRounds(b)
	}
	b.Rounds = ledger.Rounds{Reworks: b.Rounds.Reworks + 1}
	if err := g.noteRounds(b); err != nil {
		return err
	}
	ids, err := g.Plan.SendBack("reopen "+b.Name()+" after review", verdict.Reopenings)
	g.Report(event.Reopened{Tasks: ids, Reason: "the reviewer asks for rework"})
	return err
}
