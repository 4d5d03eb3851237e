package loop

import (
	"slices"

	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/planning"
)

// pick returns the task to start on, or nil. Work that is already paid for comes before the rest of the queue.
func (s state) pick(v *project.View, only *planning.PhaseStatus) (first *planning.TaskStatus) {
	queue := s.queue(v, only)
	unsettled, suspect, isHeldBack := v.Plan.Unsettled(queue), s.suspect(v, only), false
	for _, task := range queue {
		if s.isRunning(task) || unsettled[task] || task == suspect {
			continue
		}
		switch record := v.Ledger.Task(task); {
		case record.Candidate != nil:
			return task
		case first != nil || isHeldBack:
		case s.hasRoomFor(jobOf(task, record)):
			first = task
		default:
			isHeldBack = jobOf(task, record).isAlone // or its turn would never come
		}
	}
	return first
}

// queue returns the tasks that this run may work on, first those that it has claimed,
// and last those whose model is at a usage limit.
func (s state) queue(v *project.View, only *planning.PhaseStatus) []*planning.TaskStatus {
	var claimed, free, limited []*planning.TaskStatus
	for _, task := range v.Plan.Queue(only) {
		switch {
		case s.cannotLand[task.ID] || v.IsHeld(task) || v.IsOffered(task) || s.quick != "" && task.ID != s.quick:
		case s.isOthers(remote.Planning) && v.AwaitsTester(task):
		case len(s.offers) > 0 && s.offerFor(v, task).Limit != nil && !s.isOthers(remote.Task(task.ID)):
			limited = append(limited, task)
		case !s.claims.IsShared() || s.claims.Holds(remote.Task(task.ID)):
			claimed = append(claimed, task)
		case !s.isOthers(remote.Task(task.ID)):
			free = append(free, task)
		}
	}
	return slices.Concat(claimed, free, limited)
}

func (s state) isRunning(task *planning.TaskStatus) bool {
	return slices.ContainsFunc(s.jobs, func(j job) bool { return j.task == task.ID })
}

// jobOf learns from conflicts. After one, the task keeps away from those
// that are known to change the same files, and after two it runs alone.
func jobOf(task *planning.TaskStatus, record ledger.Task) job {
	return job{task: task.ID, files: slices.Concat(task.Files, record.Contested), isAlone: record.Conflicts > 1}
}

func (s state) hasRoomFor(next job) bool {
	// The tip itself may be red. One task finds that out for all, and trips the breaker.
	const mostFailedInARow = 3
	return !slices.ContainsFunc(s.jobs, func(other job) bool {
		return s.redTip != nil || s.failedInARow >= mostFailedInARow || next.isAlone || other.isAlone || planning.Overlap(next.files, other.files)
	})
}
