package web

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"kelix/loop/event"
	"kelix/loop/overview"
)

func TestCostByDay(t *testing.T) {
	call := func(date, hour, tokens int, usd *float64) overview.LoggedAttempt {
		return overview.LoggedAttempt{Time: time.Date(2026, 3, date, hour, 0, 0, 0, time.Local), Agent: &event.AgentEnded{Tokens: tokens, CostUSD: usd}}
	}
	got := historyOf([]overview.LoggedAttempt{call(1, 0, 10, new(0.1)), call(1, 23, 20, new(0.2)), {}, call(3, 12, 5, nil)}).Days
	if diff := cmp.Diff([]day{{"2026-03-01", 2, 30, new(0.3)}, {"2026-03-03", 1, 5, nil}}, got); diff != "" {
		t.Error(diff)
	}
}
