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
	// Started has the last few ticks, oldest first.
	Started []time.Time `json:"started,omitempty"`
}

// With adds a tick.
func (t Ticks) With(now time.Time) Ticks {
	const kept = 8
	t.Started = append(t.Started[max(0, len(t.Started)-kept+1):], now.Truncate(time.Second))
	return t
}

// Interval is the longest gap that has come twice between the ticks, which holds for any scheduler
// and for a line that the owner has edited. Until then it is what was installed, or 0.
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
	if regular > 0 {
		return regular
	}
	return t.Every
}

// IsOverdue allows a tick to be late by half the interval, and by an hour at most, as when the clocks change.
func (t Ticks) IsOverdue(now time.Time) bool {
	last := slices.MaxFunc(append([]time.Time{t.Installed}, t.Started...), time.Time.Compare)
	return t.Interval() > 0 && now.Sub(last) > t.Interval()+min(t.Interval()/2, time.Hour)+time.Minute
}
