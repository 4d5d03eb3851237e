package loop

import (
	"cmp"
	"context"
	"slices"

	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/planning"
)

// work starts on the next task, if there is one and nothing forbids it.
func (r *runner) work(ctx context.Context, v *project.View, only *planning.PhaseStatus) error {
	task := r.pick(v, only)
	if task == nil {
		return r.withoutTask(ctx, v, only)
	}
	record := v.Ledger.Task(task)
	assign := func(job func(context.Context, *project.View, *planning.TaskStatus) error) error {
		return r.whenTaskClaimed(v, task, func() error { return r.assign(task, record, func() error { return job(ctx, v, task) }) })
	}
	switch {
	case record.Candidate != nil:
		return assign(r.resume)
	case (v.Breaker != nil || v.Ledger.Refused && r.remote != nil) && !r.isIdle():
		return r.waitForOthers()
	case v.Breaker != nil:
		return r.probeBreaker(ctx, v)
	case record.StruckOut(task.Attempts):
		return assign(r.debug)
	case r.spent(v) != Cut:
		return r.end(r.spent(v))
	}
	switch agent, limit := r.callable(v, config.Executor); {
	case (limit != nil || r.isCrowded(v, agent)) && !r.isIdle():
		return r.waitForOthers()
	case limit != nil:
		return r.pause(ctx, config.Executor, *limit)
	default:
		return r.whenTaskClaimed(v, task, func() error {
			r.iterations++
			c := r.book(v, config.Executor, agent)
			return r.assign(task, record, func() error { return r.iterate(ctx, task, c) })
		})
	}
}

// withoutTask does what is due once no task can run.
func (r *runner) withoutTask(ctx context.Context, v *project.View, only *planning.PhaseStatus) error {
	elsewhere := r.elsewhere(v, only)
	isReviewDue := only == nil && v.Breaker == nil && v.Batch(nil).IsDue()
	switch {
	case !r.isIdle():
		return r.waitForOthers()
	case slices.ContainsFunc(elsewhere, isWorking), len(elsewhere) > 0 && (r.summary.Quick != "" || !isReviewDue && !v.IsPlannersTurn()):
		return r.endElsewhere(elsewhere)
	case r.summary.Quick != "":
		return r.endQuick(v)
	case isReviewDue:
		return r.whenClaimed(remote.Review, func() error { return r.reviewLoose(ctx, v) })
	case !v.IsPlannersTurn():
		return r.endIdle(v)
	case r.spent(v) != Cut:
		return r.end(r.spent(v))
	}
	return r.whenClaimed(remote.Planning, func() error { return r.planActive(ctx, v) })
}

// spent returns the ending of a run that has used up what it may, or else Cut.
func (r *runner) spent(v *project.View) Ending {
	switch {
	case r.iterations >= cmp.Or(r.options.MaxIterations, v.Config.Loop.MaxIterations):
		return CapReached
	case project.Reached(r.summary.Spent.Charged(), v.Config.Budget.RunUSD):
		return BudgetSpent
	}
	return Cut
}

// pick puts work that is already paid for before the rest of the queue.
func (r *runner) pick(v *project.View, only *planning.PhaseStatus) *planning.TaskStatus {
	var next *planning.TaskStatus
	standBack := false
	queue := slices.DeleteFunc(r.queue(v, only), func(task *planning.TaskStatus) bool {
		return r.setAside[task.ID] || v.IsHeld(task) || r.summary.Quick != "" && task.ID != r.summary.Quick
	})
	unsettled := v.Plan.Unsettled(queue)
	for _, task := range queue {
		if r.busy[task.ID] != nil || unsettled[task] {
			continue
		}
		switch record := v.Ledger.Task(task); {
		case record.Candidate != nil:
			return task
		case next != nil || standBack:
		case r.hasRoomFor(assignmentOf(task, record)):
			next = task
		default:
			standBack = assignmentOf(task, record).alone // or its turn would never come
		}
	}
	return next
}

// assignmentOf learns from conflicts. After one, the task keeps away from those
// that are known to change the same files, and after two it runs alone.
func assignmentOf(task *planning.TaskStatus, record ledger.Task) *assignment {
	return &assignment{files: slices.Concat(task.Files, record.Contested), alone: record.Conflicts > 1}
}

func (s *shift) hasRoomFor(next *assignment) bool {
	// The tip itself may be red. One task finds that out for all, and trips the breaker.
	const suspicious = 3
	for _, other := range s.busy {
		if s.reds >= suspicious || next.alone || other.alone || planning.Overlap(next.files, other.files) {
			return false
		}
	}
	return true
}

func (r *runner) endIdle(v *project.View) error {
	if v.Plan.Active == nil && len(v.Blockers()) == 0 {
		return r.end(Finished)
	}
	return r.end(NeedsOwner)
}
