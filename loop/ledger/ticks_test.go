package ledger

import (
	"testing"
	"time"
)

func TestOverdueTick(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(minute int) time.Time { return start.Add(time.Duration(minute) * time.Minute) }
	installed := Ticks{Installed: start, Every: 30 * time.Minute}
	for name, test := range map[string]struct {
		ticks   Ticks
		minutes []int
		now     int
		want    bool
	}{
		"no schedule":                  {now: 9000},
		"runs by hand":                 {minutes: []int{0, 7, 100}, now: 9000},
		"installed, and a little late": {ticks: installed, now: 40},
		"installed, and never ran":     {ticks: installed, now: 50, want: true},
		"another scheduler":            {minutes: []int{0, 10, 20}, now: 40, want: true},
		"an outage is no interval":     {minutes: []int{0, 10, 20, 600}, now: 630, want: true},
		"only at night":                {minutes: []int{0, 60, 120, 1440, 1500, 1560, 2880, 2940, 3000}, now: 3600},
		"quick runs between ticks":     {ticks: installed, minutes: []int{1, 2, 3}, now: 29},
		"after a long run":             {ticks: Ticks{Ended: at(300)}, minutes: []int{0, 10, 20}, now: 305},
	} {
		for _, minute := range test.minutes {
			test.ticks = test.ticks.With(at(minute))
		}
		if got := test.ticks.IsOverdue(at(test.now)); got != test.want {
			t.Errorf("%s: overdue is %v", name, got)
		}
	}
}
