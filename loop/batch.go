package loop

import (
	"context"
	"slices"

	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// reviewLoose has the tasks that are in no phase reviewed together.
func (r *runner) reviewLoose(ctx context.Context, v *project.View) error {
	b := v.Batch(nil)
	now, err := r.Circumstances(v)
	if err != nil {
		return err
	}
	if b.Rounds.Passed != now {
		r.report(event.TipCheckStarted{Commit: v.Tip})
		output, failed, err := r.showTip(ctx, v, "tip")
		if err != nil {
			return err
		}
		if failed != nil {
			output += "That failed: " + failed.reason
		}
		b = b.Checked(now, output)
	}
	_, err = r.reviewBatch(ctx, v, b)
	return err
}

// reviewBatch acts on one reviewer's verdict, and reports whether it accepts.
func (r *runner) reviewBatch(ctx context.Context, v *project.View, b project.Batch) (accepted bool, err error) {
	noteRounds := func() error { return r.Note(func(l *ledger.Ledger) { l.SetRounds(b.Key(), b.Rounds) }) }
	h := hearing{tasks: b.Tasks, input: prompt.Review{Checked: b.Rounds.Checked, Landed: true}, consultation: consultation{
		title: "review " + b.Name(), phase: b.Key(), spent: b.Rounds.Unusable,
		onFailure: func(spent int) error {
			b.Rounds.Unusable = spent
			return noteRounds()
		},
	}}
	if b.Phase != nil {
		h.tasks = b.Phase.Verified()
	}
	if err := noteRounds(); err != nil {
		return false, err
	}
	if h.work, err = r.landedWork(v, h.tasks); err != nil {
		return false, err
	}
	verdict, err := r.askReviewer(ctx, v, h)
	switch {
	case isUnusable(err):
		return false, nil
	case err != nil:
		return false, err
	case verdict.accepted:
		return true, r.CloseBatch(b, planning.Review{Level: planning.L1, Verdict: planning.Accept})
	case b.Rounds.Reworks >= project.MostReworks:
		const longestFindings = 600
		b.Rounds.Findings = planning.OneLine(verdict.text(), longestFindings)
		return false, noteRounds()
	}
	b.Rounds = ledger.Rounds{Reworks: b.Rounds.Reworks + 1}
	if err := noteRounds(); err != nil {
		return false, err
	}
	ids, err := r.SendBack("reopen "+b.Name()+" after review", verdict.reopenings)
	r.report(event.Reopened{Tasks: ids, Reason: "the reviewer asks for rework"})
	return false, err
}

// landedWork returns the commits of the tasks, each as its parent and itself.
func (r *runner) landedWork(v *project.View, tasks []*planning.TaskStatus) (work []ledger.Changes, err error) {
	for _, task := range tasks {
		for _, hash := range v.Plan.Commits(task) {
			commit, err := r.Repo.ReadCommit(hash)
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

func (v verdict) reopenings(now *project.View) []planning.Reopening {
	var named, dependents []planning.Reopening
	for _, task := range now.Plan.Tasks {
		if own := v.of(task.ID); len(own.findings) > 0 && task.State == planning.Verified {
			named = append(named, planning.Reopening{Task: task, Why: "the reviewer found, in what has landed: " + own.text()})
			if critical := own.critical(); critical != "" {
				dependents = append(dependents, now.Plan.Rechecks(task, criticalUpheaval+critical, false)...)
			}
		}
	}
	return append(named, dependents...)
}
