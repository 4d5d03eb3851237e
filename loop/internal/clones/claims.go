package clones

import (
	"slices"
	"time"

	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/planning"
)

// Holds reports whether this run has a claim. Without a remote, it has them all.
func (c *Clones) Holds(key remote.Key) bool { return !c.IsShared() || c.Remote.Holds(key) }

// Others returns another clone's claim.
func (c *Clones) Others(key remote.Key) (remote.Claim, bool) {
	if !c.IsShared() {
		return remote.Claim{}, false
	}
	return c.Remote.Others(key)
}

// Claim reports whether work may start: this run has its claim, and has read the plan
// since it got that. Else it asks for the claim, and the next step looks again.
func (c *Clones) Claim(key remote.Key) (mayStart bool, err error) {
	if !c.IsShared() || c.isFresh && c.Holds(key) {
		return true, nil
	}
	if c.fetchedAt = (time.Time{}); c.Holds(key) {
		return false, nil
	}
	return false, c.Remote.Take(key)
}

// Plan is the backlog as others can see it.
type Plan interface {
	// Lists reports whether the backlog that a commit holds has the task.
	Lists(commit string, task *planning.TaskStatus) (bool, error)
	CommitNow() error
}

// ClaimTask is Claim for a task. A claim names it by its ID, so that has to be
// published first: another clone may have given it to another task.
func (c *Clones) ClaimTask(plan Plan, tip string, task *planning.TaskStatus) (mayStart bool, err error) {
	key := remote.Task(task.ID)
	if c.Holds(key) {
		return c.Claim(key)
	}
	if tip != c.published().Tip {
		return false, nil // the next step publishes it
	}
	if isListed, err := plan.Lists(tip, task); err != nil {
		return false, err
	} else if isListed || c.committedFor[task.ID] {
		return c.Claim(key)
	}
	c.committedFor[task.ID] = true // once, since git may be ignoring the plan
	return false, plan.CommitNow()
}

// OtherWork is work that is not a task, but needs a claim too.
type OtherWork struct {
	Key  remote.Key
	Work string
}

// DueOtherWork lists what a clone could do now.
func DueOtherWork(v *project.View) (due []OtherWork) {
	if v.IsGatesTurn() {
		due = append(due, OtherWork{remote.Gate, "the gate of phase " + v.Plan.ActiveID()})
	}
	if v.Batch(nil).IsDue() {
		due = append(due, OtherWork{remote.Review, "the review of landed work"})
	}
	if v.IsPlannersTurn() || v.IsTestersTurn() {
		due = append(due, OtherWork{remote.Planning, "the planning of phase " + v.Plan.ActiveID()})
	}
	return due
}

// SettleClaims gives up the claims that have served their purpose. A run that is about to
// end or to sleep keeps only those for which it has work waiting.
func (c *Clones) SettleClaims(v *project.View, running []string, isGoingIdle bool) error {
	if !c.IsShared() {
		return nil
	}
	fates := map[remote.Key]remote.Fate{} // any other is released
	for _, task := range v.Plan.Tasks {
		fates[remote.Task(task.ID)] = fateOf(v, task, isGoingIdle)
	}
	for _, id := range running {
		fates[remote.Task(id)] = remote.Leave
	}
	due, isPublished := DueOtherWork(v), v.Tip == c.published().Tip
	return c.Remote.Settle(func(key remote.Key) remote.Fate {
		isDue := slices.ContainsFunc(due, func(d OtherWork) bool { return d.Key == key })
		// Until a block or a closing is published, only the claim keeps others from the work.
		if isDue && !isGoingIdle || !isPublished && fates[key] == remote.Release {
			return remote.Leave
		}
		return fates[key]
	})
}

func fateOf(v *project.View, task *planning.TaskStatus, isGoingIdle bool) remote.Fate {
	switch {
	case v.IsHeld(task):
		return remote.Keep
	case task.State != planning.Ready || v.IsOffered(task):
		return remote.Release
	case !isGoingIdle:
		return remote.Leave
	case v.Ledger.Task(task).Candidate != nil:
		return remote.Keep
	}
	return remote.Release
}
