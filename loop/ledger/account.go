package ledger

import (
	"math"
	"time"

	"kelix/planning"
)

// Usage is what agents have used.
type Usage struct {
	Calls  int `json:"calls,omitempty"`
	Tokens int `json:"tokens,omitempty"`
	// USD is the sum of the prices that were reported, if Priced says that any was.
	USD    float64 `json:"usd,omitempty"`
	Priced bool    `json:"priced,omitempty"`
	// Guessed is for calls that were ended before they gave their price.
	Guessed float64 `json:"guessed_usd,omitempty"`
}

// Plus returns the sum.
func (u Usage) Plus(other Usage) Usage {
	const places = 1e9 // sums of cents must meet a cap exactly
	return Usage{u.Calls + other.Calls, u.Tokens + other.Tokens, math.Round((u.USD+other.USD)*places) / places, u.Priced || other.Priced, u.Guessed + other.Guessed}
}

// Minus returns what was used since an earlier reading.
func (u Usage) Minus(earlier Usage) Usage {
	return Usage{u.Calls - earlier.Calls, u.Tokens - earlier.Tokens, u.USD - earlier.USD, u.Priced, u.Guessed - earlier.Guessed}
}

// Charged returns the dollars that count against a cap.
func (u Usage) Charged() float64 { return u.USD + u.Guessed }

// Cost returns nil where no price is known.
func (u Usage) Cost() *float64 {
	if !u.Priced {
		return nil
	}
	return &u.USD
}

// Account is what the agents of one clone have used, on any branch, and which
// of them are waiting out a limit.
type Account struct {
	// DayEnds is a moment, not a date, since cron may run in another time zone.
	DayEnds time.Time        `json:"day_ends,omitzero"`
	OnDay   Usage            `json:"on_day,omitzero"`
	Total   Usage            `json:"total,omitzero"`
	Tasks   map[string]Usage `json:"tasks,omitempty"`
	Limits  map[string]Limit `json:"limits,omitempty"` // by the agent's identity
}

// Limit is an agent's usage limit, or another reason why it cannot be reached.
type Limit struct {
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
	InARow int       `json:"in_a_row"`
	Met    time.Time `json:"met,omitzero"`
}

// Holds reports whether the limit is still to be waited out. One that was met
// in the future is from a clock that was wrong, and might hold for years.
func (l Limit) Holds(now time.Time) bool {
	return l.Until.After(now) && l.Met.Sub(now) < time.Hour
}

// Today returns what was used on the local calendar day.
func (a Account) Today(now time.Time) Usage {
	if !a.isToday(now) {
		return Usage{}
	}
	return a.OnDay
}

func (a Account) isToday(now time.Time) bool {
	const longestDay = 26 * time.Hour // any more is from a clock that was wrong
	return now.Before(a.DayEnds) && a.DayEnds.Sub(now) <= longestDay
}

// Guess prices tokens at the account's own average, and at no less than a
// dollar a million.
func (a Account) Guess(tokens int) Usage {
	return Usage{Guessed: float64(tokens) * max(a.Total.USD/float64(max(a.Total.Tokens, 1)), 1e-6)}
}

func taskKey(task *planning.TaskStatus) string {
	return task.ID + " " + planning.Fingerprint(task.Title)
}

// Task returns what all attempts at a task have used.
func (a Account) Task(task *planning.TaskStatus) Usage {
	if len(a.Tasks) == 0 || task == nil {
		return Usage{}
	}
	return a.Tasks[taskKey(task)]
}

// Spend enters what a call has used, for a task or for none.
func (a *Account) Spend(now time.Time, task *planning.TaskStatus, used Usage) {
	if !a.isToday(now) {
		year, month, day := now.Date()
		a.DayEnds, a.OnDay = time.Date(year, month, day+1, 0, 0, 0, 0, now.Location()).UTC(), Usage{}
	}
	a.OnDay, a.Total = a.OnDay.Plus(used), a.Total.Plus(used)
	if used.Calls = 0; used != (Usage{}) && task != nil {
		if a.Tasks == nil {
			a.Tasks = map[string]Usage{}
		}
		a.Tasks[taskKey(task)] = a.Task(task).Plus(used)
	}
}

// Limit enters that an agent cannot be called until a time. If that is not
// known, or is past, the wait doubles with each limit in a row.
func (a *Account) Limit(agent, reason string, now, until time.Time) Limit {
	const firstWait, longestWait, longestBelieved = 5 * time.Minute, 4 * time.Hour, 35 * 24 * time.Hour
	limit := Limit{Until: until, Reason: reason, InARow: a.Limits[agent].InARow, Met: now.UTC()}
	if !a.Limits[agent].Holds(now) { // workers that meet one limit together meet it once
		limit.InARow++
	}
	if !until.After(now) || until.Sub(now) > longestBelieved {
		limit.Until = now.Add(min(firstWait<<min(limit.InARow-1, 10), longestWait))
	} else if least := now.Add(time.Second << min(2*limit.InARow-2, 10)); until.Before(least) {
		limit.Until = least // a service that keeps saying "in a moment" is not asked every moment
	}
	limit.Until = limit.Until.Add(time.Second - 1).Truncate(time.Second).UTC()
	if a.Limits == nil {
		a.Limits = map[string]Limit{}
	}
	a.Limits[agent] = limit
	return limit
}
