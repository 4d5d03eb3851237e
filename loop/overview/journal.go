package overview

import (
	"slices"
	"time"

	"kelix/loop/event"
	"kelix/loop/project"
)

// journalSummary is what the journal remembers.
type journalSummary struct {
	checks  map[string][]string // by the commit that landed after them
	failed  []Setback
	spent   Effort
	spentOn map[string]Effort

	isRunning bool
}

// summarizeJournal takes the checks from the whole journal, and the rest from a time on.
func summarizeJournal(p *project.Project, since time.Time) (journalSummary, error) {
	j := journalSummary{checks: map[string][]string{}, failed: []Setback{}, spentOn: map[string]Effort{}, isRunning: p.Store.Running()}
	titles, passed := map[string]string{}, map[string][]string{}
	err := p.Store.ReadJournal(p.Branch.Name, func(at time.Time, e event.Event) {
		_, e = event.Split(e)
		switch e := e.(type) {
		case event.AttemptStarted:
			if titles[e.Task] = e.Title; !e.Kept {
				delete(passed, e.Task)
			}
		case event.CommandEnded:
			if e.Step == event.Check && e.Passed && !slices.Contains(passed[e.Subject], e.Command) {
				passed[e.Subject] = append(passed[e.Subject], e.Command)
			}
		case event.Landed:
			j.checks[e.Commit] = passed[e.Task]
		case event.AttemptFailed:
			if !at.Before(since) {
				j.failed = append(j.failed, Setback{Task: e.Task, Title: titles[e.Task], Attempt: e.Attempt, Time: at.Truncate(time.Second), Reason: e.Reason, Transcript: e.Transcript})
			}
		case event.AgentEnded:
			if !at.Before(since) {
				j.spent, j.spentOn[e.Task] = j.spent.plus(e), j.spentOn[e.Task].plus(e)
			}
		}
	})
	return j, err
}
