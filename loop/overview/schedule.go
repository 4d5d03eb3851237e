package overview

import (
	"fmt"
	"time"

	"kelix/loop/ledger"
	"kelix/loop/project"
)

// Schedule says whether scheduled runs still come. A tick is a run of "loop --quiet" in this clone.
type Schedule struct {
	LastTick *time.Time `json:"last_tick"` // null if there was none
	// EverySeconds is the time from one tick to the next, or 0 if that is not known.
	EverySeconds int  `json:"every_seconds"`
	IsOverdue    bool `json:"overdue"`
	// Text says all that in a sentence. It is "" if there is no sign of a schedule.
	Text string `json:"text"`
}

// tickStore is a store that knows when runs were started.
type tickStore interface {
	Ticks(branch string) ledger.Ticks
}

func scheduleOf(p *project.Project, isRunning bool, now time.Time) Schedule {
	store, ok := p.Store.(tickStore)
	if !ok {
		return Schedule{}
	}
	ticks := store.Ticks(p.Branch.Title())
	s := Schedule{EverySeconds: int(ticks.Interval().Seconds()), IsOverdue: !isRunning && ticks.IsOverdue(now)}
	if n := len(ticks.Started); n > 0 {
		s.LastTick = new(ticks.Started[n-1].UTC())
		s.Text = fmt.Sprintf("the last tick was %s ago", roughly(now.Sub(*s.LastTick)))
	} else if s.EverySeconds > 0 {
		s.Text = fmt.Sprintf("no tick has come since the schedule was installed %s ago", roughly(now.Sub(ticks.Installed)))
	}
	if s.EverySeconds > 0 {
		s.Text += ", and one is due every " + roughly(ticks.Interval())
	}
	if s.IsOverdue {
		s.Text = "a tick is overdue: " + s.Text + "; see kelix doctor --cron"
	}
	return s
}

func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%dd", d/day)
	case d >= 2*time.Hour || d == time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%ds", max(d, 0)/time.Second)
}
