package loop

import (
	"slices"
	"time"

	"kelix/loop/branch"
	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/planning"
)

// Claimed is work that another clone has claimed.
type Claimed struct {
	Work string
	remote.Claim
}

// whenClaimed starts on work if this run has its claim, and has read the plan
// since it got that. Else it asks for the claim, and the next step looks again.
func (s *shift) whenClaimed(key remote.Key, start func() error) error {
	if s.remote == nil || s.isFresh && s.remote.Holds(key) {
		return start()
	}
	if s.fetchedAt = (time.Time{}); s.remote.Holds(key) {
		return nil
	}
	return s.remote.Take(key)
}

// whenTaskClaimed is whenClaimed for a task. A claim names it by its ID, so that
// has to be published first: another clone may have given it to another task.
func (s *shift) whenTaskClaimed(v *project.View, task *planning.TaskStatus, start func() error) error {
	key := remote.Task(task.ID)
	if s.remote == nil || s.remote.Holds(key) {
		return s.whenClaimed(key, start)
	}
	if !s.isPublished(v.Tip) {
		return nil // the next step publishes it
	}
	files, err := s.Repo.PlanFiles(v.Tip)
	if err != nil {
		return err
	}
	if s.offered[task.ID] || planning.Lists(files.Backlog(), task.Task) {
		return s.whenClaimed(key, start)
	}
	s.offered[task.ID] = true // once, since git may be ignoring the plan
	_, err = s.Update(func(now *project.View) (branch.Change, error) {
		return now.PlanCommit(project.UpdateSubject), s.Reconcile(now, true)
	})
	return err
}

func (s *shift) isOthers(key remote.Key) bool {
	if s.remote == nil {
		return false
	}
	_, claimed := s.remote.Others(key)
	return claimed
}

// queue returns the tasks that this clone may run, first those that it has claimed.
func (s *shift) queue(v *project.View, only *planning.PhaseStatus) []*planning.TaskStatus {
	if s.remote == nil {
		return v.Plan.Queue(only)
	}
	var claimed, free []*planning.TaskStatus
	for _, task := range v.Plan.Queue(only) {
		if key := remote.Task(task.ID); s.remote.Holds(key) {
			claimed = append(claimed, task)
		} else if !s.isOthers(key) {
			free = append(free, task)
		}
	}
	return append(claimed, free...)
}

// duty is work that is not a task.
type duty struct {
	key   remote.Key
	work  string
	isDue bool
}

func dutiesOf(v *project.View) []duty {
	return []duty{
		{remote.Gate, "the gate of phase " + v.Plan.ActiveID(), v.IsGatesTurn()},
		{remote.Review, "the review of landed work", v.Batch(nil).IsDue()},
		{remote.Planning, "the planning of phase " + v.Plan.ActiveID(), v.IsPlannersTurn()},
	}
}

// elsewhere returns what could run here, if other clones had not claimed it.
func (s *shift) elsewhere(v *project.View, only *planning.PhaseStatus) (claimed []Claimed) {
	if s.remote == nil {
		return nil
	}
	add := func(work string, key remote.Key) {
		if claim, ok := s.remote.Others(key); ok {
			claimed = append(claimed, Claimed{work, claim})
		}
	}
	for _, task := range v.Plan.Queue(only) {
		if s.summary.Quick == "" || s.summary.Quick == task.ID {
			add(task.ID, remote.Task(task.ID))
		}
	}
	for _, duty := range dutiesOf(v) {
		if duty.isDue && s.summary.Quick == "" {
			add(duty.work, duty.key)
		}
	}
	return claimed
}

// isWorking is true of a clone that will look for more to do when it is done.
func isWorking(c Claimed) bool { return !c.Kept }

func (s *shift) endElsewhere(claimed []Claimed) error {
	s.summary.Elsewhere = claimed
	return s.end(Elsewhere)
}

// settleClaims gives up the claims that have served their purpose. A run that is
// about to rest keeps only those for which it has work waiting.
func (s *shift) settleClaims(v *project.View, resting bool) error {
	if s.remote == nil {
		return nil
	}
	fates := map[remote.Key]remote.Fate{} // any other is released
	for _, task := range v.Plan.Tasks {
		fates[remote.Task(task.ID)] = s.fateOf(v, task, resting)
	}
	for id := range s.busy {
		fates[remote.Task(id)] = remote.Leave
	}
	duties, isPublished := dutiesOf(v), s.isPublished(v.Tip)
	return s.remote.Settle(func(key remote.Key) remote.Fate {
		isDue := slices.ContainsFunc(duties, func(d duty) bool { return d.key == key && d.isDue })
		// Until a block or a closing is published, only the claim keeps others from the work.
		if isDue && !resting || !isPublished && fates[key] == remote.Release {
			return remote.Leave
		}
		return fates[key]
	})
}

func (s *shift) fateOf(v *project.View, task *planning.TaskStatus, resting bool) remote.Fate {
	switch {
	case v.IsHeld(task):
		return remote.Keep
	case task.State != planning.Ready:
		return remote.Release
	case !resting:
		return remote.Leave
	case v.Ledger.Task(task).Candidate != nil:
		return remote.Keep
	}
	return remote.Release
}
