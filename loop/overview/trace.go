package overview

import (
	"slices"
	"time"

	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/planning"
)

// Traced is a requirement with all that stands for it.
type Traced struct {
	Phase       string                    `json:"phase"`
	Requirement string                    `json:"requirement"`
	Text        string                    `json:"text"`
	State       planning.RequirementState `json:"state"`
	Checks      []string                  `json:"checks"` // its own, if they passed at its gate
	Tasks       []Evidence                `json:"tasks"`
}

// Evidence is what stands for one task.
type Evidence struct {
	Task     string             `json:"task"`
	Title    string             `json:"title"`
	State    planning.TaskState `json:"state"`
	Commit   string             `json:"commit"`  // that holds its receipt
	Commits  []string           `json:"commits"` // that hold its work
	Checks   []string           `json:"checks"`  // that passed on it, if this clone ran them
	Review   string             `json:"review"`
	Attested bool               `json:"attested"`
}

// journalSummary is what the journal remembers.
type journalSummary struct {
	checks  map[string][]string // by the commit that landed after them
	failed  []Setback
	spent   Effort
	spentOn map[string]Effort
}

// summarizeJournal takes the checks from the whole journal, and the rest from a time on.
func summarizeJournal(p *project.Project, since time.Time) (journalSummary, error) {
	h := journalSummary{checks: map[string][]string{}, failed: []Setback{}, spentOn: map[string]Effort{}}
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
			h.checks[e.Commit] = passed[e.Task]
		case event.AttemptFailed:
			if !at.Before(since) {
				h.failed = append(h.failed, Setback{Task: e.Task, Title: titles[e.Task], Attempt: e.Attempt, Time: at.Truncate(time.Second), Reason: e.Reason, Transcript: e.Transcript})
			}
		case event.AgentEnded:
			if !at.Before(since) {
				h.spent, h.spentOn[e.Task] = h.spent.plus(e), h.spentOn[e.Task].plus(e)
			}
		}
	})
	return h, err
}

func (j journalSummary) evidence(plan *planning.Plan, task *planning.TaskStatus) Evidence {
	e := Evidence{
		Task: task.ID, Title: task.Title, State: task.State, Commit: task.Commit, Commits: orEmpty(plan.Commits(task)),
		Checks: orEmpty(j.checks[task.Commit]), Attested: task.Attested,
	}
	if task.State == planning.Verified {
		e.Review = task.Reviewed.String()
	}
	return e
}

func (j journalSummary) trace(plan *planning.Plan, phases []*planning.PhaseStatus) []Traced {
	trace := []Traced{}
	for _, phase := range phases {
		for _, requirement := range phase.Coverage {
			traced := Traced{Phase: phase.ID, Requirement: requirement.ID, Text: requirement.Text, State: requirement.State, Checks: []string{}, Tasks: []Evidence{}}
			if phase.State == planning.Closed { // its receipt covers these very commands
				traced.Checks = orEmpty(requirement.Verify)
			}
			for _, task := range requirement.Tasks {
				traced.Tasks = append(traced.Tasks, j.evidence(plan, task))
			}
			trace = append(trace, traced)
		}
	}
	return trace
}
