package gate

import (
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

// reviewBatch acts on one reviewer's verdict, and reports whether it accepts.
func (g Gate) reviewBatch(ctx context.Context, v *project.View, b project.Batch) (isAccepted bool, err error) {
	const longestFindings = 600
	noteRounds := func() error { return g.Plan.Note(func(l *ledger.Ledger) { l.SetRounds(b.Key(), b.Rounds) }) }
	request := review.Request{Tasks: b.Tasks, Input: prompt.Review{Checked: b.Rounds.Checked, Landed: true}, Find: v.Plan.Task, Request: role.Request{
		Title: "review " + b.Name(), Phase: b.Key(), Spent: b.Rounds.Unusable,
		OnFailure: func(spent int) error {
			b.Rounds.Unusable = spent
			return noteRounds()
		},
	}}
	if b.Phase != nil {
		request.Tasks = b.Phase.Verified()
	}
	if err := noteRounds(); err != nil {
		return false, err
	}
	if request.Work, err = g.landedWork(v, request.Tasks); err != nil {
		return false, err
	}
	verdict, err := g.Reviewer.Review(ctx, role.ViewOf(v), request)
	switch {
	case role.IsUnusable(err):
		return false, nil
	case err != nil:
		return false, err
	case verdict.Accepted:
		return true, g.Plan.CloseBatch(b, planning.Review{Level: planning.L1, Verdict: planning.Accept})
	case b.Rounds.Reworks >= project.MostReworks:
		b.Rounds.Findings = planning.OneLine(verdict.Text(), longestFindings)
		return false, noteRounds()
	}
	b.Rounds = ledger.Rounds{Reworks: b.Rounds.Reworks + 1}
	if err := noteRounds(); err != nil {
		return false, err
	}
	ids, err := g.Plan.SendBack("reopen "+b.Name()+" after review", verdict.Reopenings)
	g.Report(event.Reopened{Tasks: ids, Reason: "the reviewer asks for rework"})
	return false, err
}

// landedWork returns the commits of the tasks, each as its parent and itself.
func (g Gate) landedWork(v *project.View, tasks []*planning.TaskStatus) (work []ledger.Changes, err error) {
	for _, task := range tasks {
		for _, hash := range v.Plan.Commits(task) {
			commit, err := g.Reviewer.Repo.ReadCommit(hash)
			if err != nil {
				return nil, err
			}
			if len(commit.Parents) > 0 && !slices.Contains(work, ledger.Changes{Base: commit.Parents[0], Tree: hash}) {
				work = append(work, ledger.Changes{Base: commit.Parents[0], Tree: hash})
			}
		}
	}
	return work, nil
}
