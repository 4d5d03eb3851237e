package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kelix/adapters/store"
	"kelix/loop/overview"
	"kelix/planning"
)

// rankedTask is an entry of the ranking, as a message's JSON has it.
type rankedTask struct {
	Task       string   `json:"task"`
	Reasons    []string `json:"reasons"`
	NeedsOwner bool     `json:"needs_you"`
}

// queueRanking tells of the run's landings in the order of a report on it. A run
// that landed nothing is worth a message only for findings on earlier work.
func (n *Notifier) queueRanking(r overview.Report) outboxEdit {
	return func(o *store.Outbox) bool {
		landings, found := o.Landed[n.from.Branch]
		delete(o.Landed, n.from.Branch)
		m := landedMessage(landings)
		if !found {
			m.Event = findings
		}
		hasFinding := func(e overview.Entry) bool { return slices.ContainsFunc(e.Concerns, planning.Concern.IsFinding) }
		return (found || slices.ContainsFunc(r.ToRead(), hasFinding)) && n.queueOnce(n.from.withRanking(m, r))(o)
	}
}

func (o Origin) withRanking(m message, r overview.Report) message {
	const mostEntries = 50
	m.Hint, m.Command = "see kelix report", "kelix report"
	for _, e := range r.Attention[:min(mostEntries, len(r.Attention))] {
		ranked := rankedTask{Task: o.clean(e.Task, longestName), NeedsOwner: e.NeedsOwner}
		for _, reason := range e.Reasons {
			ranked.Reasons = append(ranked.Reasons, o.clean(reason, longestText))
		}
		m.Attention = append(m.Attention, ranked)
	}
	if len(r.Attention) > 0 {
		m.Text = fmt.Sprintf("landed: %d; to read: %d; needs you: %d", len(r.Landed), len(r.ToRead()), len(r.NeedsOwner()))
		m.lines = slices.Concat(
			part("Needs you:", r.NeedsOwner(), o.action),
			part("To read, worst first:", r.ToRead(), func(e overview.Entry) string { return nameWith(e, e.Reasons) }),
			part("With no reason for a look:", r.Clean, func(e overview.Entry) string { return nameWith(e, gradeOf(e)) }),
		)
	}
	if cost := r.Spend.CostUSD; cost != nil {
		m.lines = append(m.lines, fmt.Sprintf("Cost: $%.2f", *cost))
	}
	if r.Schedule.EverySeconds > 0 {
		m.lines = append(m.lines, "Schedule: "+r.Schedule.Text)
	}
	return m
}

func part(heading string, entries []overview.Entry, describe func(overview.Entry) string) (lines []string) {
	const most = 8
	for _, e := range entries[:min(most, len(entries))] {
		lines = append(lines, "• "+describe(e))
	}
	if rest := len(entries) - most; rest > 0 {
		lines = append(lines, fmt.Sprintf("• and %d more", rest))
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]string{heading}, lines...)
}

// action leaves out a task's cause, which has had a message of its own.
func (o Origin) action(e overview.Entry) string {
	what := cmp.Or(nameWith(e, planning.Reasons(e.Concerns)), planning.OneLine(e.Reasons[0], longestName))
	if len(e.Commands) == 0 {
		return what + " → " + cmp.Or(e.URL, "waits for other requests")
	}
	return what + " → " + e.Commands[0] + o.Flags
}

func gradeOf(e overview.Entry) []string {
	if e.Proof == nil {
		return nil
	}
	return []string{string(e.Proof.Grade)}
}

func nameWith(e overview.Entry, reasons []string) string {
	const longestReasons = 300
	name := planning.OneLine(e.Name(), longestName)
	if len(reasons) == 0 {
		return name
	}
	return name + " (" + planning.OneLine(strings.Join(reasons, "; "), longestReasons) + ")"
}
