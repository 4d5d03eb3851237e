package web

import (
	"maps"
	"slices"
	"time"

	"kelix/loop/ledger"
	"kelix/loop/overview"
)

// history is what the journal gives the page.
type history struct {
	Attempts []attempt `json:"attempts"` // the latest, oldest first
	Days     []day     `json:"days"`     // those with a call, oldest first
}

type attempt struct {
	Task    string    `json:"task"`
	Title   string    `json:"title"`
	Role    string    `json:"role"`
	Number  int       `json:"number"`
	Worker  int       `json:"worker"`
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`
	Outcome string    `json:"outcome"`
	Reason  string    `json:"reason"`
	Tokens  int       `json:"tokens"`
	CostUSD *float64  `json:"cost_usd"`
}

type day struct {
	Date    string   `json:"date"`
	Calls   int      `json:"calls"`
	Tokens  int      `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"` // null where no price was reported
}

func historyOf(logged []overview.LoggedAttempt) history {
	const mostAttempts, mostDays = 300, 30
	used := map[string]ledger.Usage{}
	for _, a := range logged {
		if a.Agent != nil {
			call := ledger.Usage{Calls: 1, Tokens: a.Agent.Tokens}
			if a.Agent.CostUSD != nil {
				call.USD, call.Priced = *a.Agent.CostUSD, true
			}
			date := a.Time.Local().Format(time.DateOnly)
			used[date] = used[date].Plus(call)
		}
	}
	h := history{Attempts: attemptsOf(last(logged, mostAttempts)), Days: []day{}}
	for _, date := range last(slices.Sorted(maps.Keys(used)), mostDays) {
		h.Days = append(h.Days, day{date, used[date].Calls, used[date].Tokens, used[date].Cost()})
	}
	return h
}

func attemptsOf(logged []overview.LoggedAttempt) []attempt {
	attempts := make([]attempt, len(logged))
	for i, a := range logged {
		attempts[i] = attempt{
			Task: a.Task, Title: a.Title, Role: a.Role, Number: a.Attempt, Worker: max(a.Worker, 1),
			Began: a.Time, Ended: a.Ended, Outcome: a.Outcome, Reason: a.Reason,
		}
		if a.Agent != nil {
			attempts[i].Tokens, attempts[i].CostUSD = a.Agent.Tokens, a.Agent.CostUSD
		}
	}
	return attempts
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
