package ledger

import (
	"slices"
	"time"
)

// Ticks is what a clone knows of a branch's scheduled runs.
type Ticks struct {
	// Installed is when kelix put a line in the crontab, with the interval Every.
	Installed time.Time     `json:"installed,omitzero"`
	Every     time.Duration `json:"every,omitempty"`
	// Started has the last ticks, oldest first.
	Started []time.Time `json:"started,omitempty"`
	// Ended is when the last long one did. Some schedulers start none while another is at work.
	Ended time.Time `json:"ended,omitzero"`
}

// With adds a tick.
func (t Ticks) With(now time.Time) Ticks {
	const kept = 100
	t.Started = append(t.Started[max(0, len(t.Started)-kept+1):], now.Truncate(time.Second))
	return t
}

// Interval is the longest gap that has come twice between the ticks, which holds for any scheduler
// and for a line that the owner has edited. It is at least what was installed, and 0 if nothing is known.
func (t Ticks) Interval() time.Duration {
	var gaps []time.Duration
	var regular time.Duration
	for i := 1; i < len(t.Started); i++ {
		gap := t.Started[i].Sub(t.Started[i-1]).Round(time.Minute)
		if slices.Contains(gaps, gap) {
			regular = max(regular, gap)
		}
		gaps = append(gaps, gap)
	}
	return max(regular, t.Every)
}

// IsOverdue allows a tick to be late by half the interval, and by an hour at most, as when the clocks change.
func (t Ticks) IsOverdue(now time.Time) bool {
	last := slices.MaxFunc(append([]time.Time{t.Installed, t.Ended}, t.Started...), time.Time.Compare)
	return t.Interval() > 0 && now.Sub(last) > t.Interval()+min(t.Interval()/2, time.Hour)+time.Minute
}
