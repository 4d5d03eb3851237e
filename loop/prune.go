package loop

import (
	"math"
	"time"

	"kelix/loop/event"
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
	before, bytes := time.Now().AddDate(0, 0, -min(c.Log.KeepDays, math.MaxUint16)), int64(min(c.Log.MaxMB, math.MaxInt32))<<20
	r.Store.Prune(before, bytes)
	if err := r.Repo.PruneAttempts(before, bytes); err != nil {
		r.report(event.Notice{Text: "old attempts were not pruned: " + err.Error()})
	}
	if r.summary.Spent.Calls > 0 {
		r.Repo.Tidy()
	}
}
