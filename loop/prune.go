package loop

import (
	"errors"
	"math"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/internal/disk"
)

// prune keeps a year of cron from filling the disk. An idle run does it once a day.
func (r *runner) prune() {
	const day = 24 * time.Hour
	if r.summary.Spent.Calls == 0 && time.Since(r.Store.LastPruned()).Abs() < day {
		return
	}
	c, err := r.Config()
	if err != nil {
		return // the owner may want more kept than the defaults say
	}
	r.Store.Prune(disk.Limits(c))
	r.pruneAttempts(c)
	for _, spare := range disk.SpareWorktrees(r.Project, math.MaxInt) {
		if err := spare.Clear(); err != nil {
			r.report(event.Notice{Text: "an unused worktree was not removed: " + err.Error()})
		}
	}
	if r.summary.Spent.Calls > 0 {
		r.Repo.Tidy()
	}
}

// pruneAfter keeps a long run within the cap, once an attempt's outcome is in the
// ledger. Another busy worker would have trees that no ledger names.
func (a *attempt) pruneAfter(outcome error) {
	if _, failed := errors.AsType[*failure](outcome); !failed || len(a.busy) > 1 {
		return
	}
	if c, err := a.Config(); err == nil {
		a.pruneAttempts(c)
	}
}

func (r *runner) pruneAttempts(c config.Config) {
	if err := disk.PruneAttempts(r.Project, c); err != nil {
		r.report(event.Notice{Text: "old attempts were not pruned: " + err.Error()})
	}
}
