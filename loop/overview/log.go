package overview

import (
	"cmp"
	"slices"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/project"
)

// LoggedAttempt is one attempt as the journal has it.
type LoggedAttempt struct {
	event.AttemptStarted
	Role        string // "" for the executor; for another, Task may be a phase or ""
	Worker      int
	Time, Ended time.Time
	Agent       *event.AgentEnded // nil if none ran to its end
	Commands    []event.CommandEnded
	Outcome     string // landed, done, failed, deferred, held, asked, running or cut short
	Reason      string
	Change      string // the commit or ref that holds its work, if any does
	Proof       string // the grade of a change that landed with one, with the first tests or the reason
	// IsForRequest is set if that change did not land on the base, but went to a forge.
	IsForRequest bool
}

// Log returns a task's or a role's attempts, or with no reference everyone's, oldest first.
func Log(p *project.Project, reference string) ([]LoggedAttempt, error) {
	var all []LoggedAttempt
	// Each worker has one attempt open, and may consult a role in the middle of it.
	open := map[int][]int{}
	err := p.Store.ReadJournal(p.Branch.Name, func(at time.Time, e event.Event) {
		worker, e := event.Split(e)
		entry := LoggedAttempt{Worker: worker, Time: at, Ended: at, Outcome: cutShortReason}
		switch e := e.(type) {
		case event.AttemptStarted:
			entry.AttemptStarted, open[worker] = e, []int{len(all)}
			all = append(all, entry)
		case event.RoleStarted:
			entry.AttemptStarted, entry.Role = event.AttemptStarted{Task: cmp.Or(e.Task, e.Phase), Title: e.Title, Attempt: e.Attempt, Of: e.Of}, e.Role
			open[worker], all = append(open[worker], len(all)), append(all, entry)
		default:
			if n := len(open[worker]); n > 0 {
				entry := &all[open[worker][n-1]]
				entry.Ended = at
				if entry.add(e); entry.Outcome != cutShortReason {
					open[worker] = open[worker][:n-1]
				}
			}
		}
	})
	if err == nil && p.Store.Running() {
		err = markRunning(p, all, open)
	}
	if err != nil || reference == "" {
		return all, err
	}
	// The journal remembers tasks that the backlog no longer has.
	concerns := func(a LoggedAttempt) bool { return a.Task == reference || a.Role == reference }
	if !slices.ContainsFunc(all, concerns) && !config.Role(reference).Exists() {
		v, err := p.Read()
		if err != nil {
			return nil, err
		}
		task, err := v.Task(reference)
		if err != nil {
			return nil, err
		}
		reference = task.ID
	}
	return slices.DeleteFunc(all, func(a LoggedAttempt) bool { return !concerns(a) }), nil
}

// markRunning tells the attempts of the run at work from those of one that died.
func markRunning(p *project.Project, all []LoggedAttempt, open map[int][]int) error {
	l, err := p.Store.Ledger(p.Branch.Name)
	for _, indexes := range open {
		for _, i := range indexes {
			if i == len(all)-1 || slices.Contains(l.Running, all[i].Task) {
				all[i].Outcome = OutcomeRunning
			}
		}
	}
	return err
}

// Outcomes of a logged attempt.
const (
	OutcomeLanded  = "landed"
	OutcomeDone    = "done"
	OutcomeRunning = "running"
	OutcomeFailed  = "failed"
	cutShortReason = "cut short"
)

func (a *LoggedAttempt) add(e event.Event) {
	switch e := e.(type) {
	case event.AgentEnded:
		a.Agent, a.Reason = &e, e.Reason
	case event.CommandEnded:
		if e.Subject == a.Task {
			a.Commands = append(a.Commands, e)
		}
	case event.Landed:
		a.Outcome, a.Change, a.Proof, a.IsForRequest = OutcomeLanded, e.Commit, e.Proof, e.IsForRequest
	case event.AttemptFailed:
		a.Outcome, a.Reason, a.Change = OutcomeFailed, e.Reason, e.Ref
	case event.Held:
		a.Outcome, a.Reason, a.Change = "held", e.Reason, e.Change
	case event.Asked:
		a.Outcome, a.Reason = "asked", e.Question
	case event.RoleEnded:
		if a.Outcome, a.Reason = OutcomeFailed, e.Text; e.Usable {
			a.Outcome = OutcomeDone
		}
	case event.Deferred:
		a.Outcome, a.Reason = "deferred", e.Reason
	}
}

// Diff returns the change of the last of the attempts that failed with one, or
// else of the one that landed.
func Diff(p *project.Project, attempts []LoggedAttempt) (LoggedAttempt, string, error) {
	var chosen LoggedAttempt
	for _, a := range attempts {
		if a.Change != "" && (a.Outcome == OutcomeFailed || chosen.Outcome != OutcomeFailed) {
			chosen = a
		}
	}
	if chosen.Change == "" {
		return chosen, "", fault.New(fault.Setup, "no change was kept of that", "an attempt has none if it changed nothing or held a secret; see kelix log")
	}
	if !p.Repo.Has(chosen.Change) {
		return chosen, "", fault.New(fault.Setup, "that change has been pruned", "raise [log] keep_days to keep attempts longer")
	}
	diff, err := p.Repo.Diff(chosen.Change)
	return chosen, p.Secrets.Scrub(diff), err
}

// ChangeDiff returns a held change. Unlike HeldDiff it notes nothing, since
// whoever approves in the terminal has not seen it.
func ChangeDiff(p *project.Project, reference, change string) (patch string, err error) {
	v, err := p.Read()
	if err != nil {
		return "", err
	}
	task, err := v.Task(reference)
	if err == nil {
		err = v.RequireShown(task, change)
	}
	if err != nil {
		return "", err
	}
	patch, err = p.Repo.Diff(v.Held(task).Base, v.Held(task).Tree)
	return p.Secrets.Scrub(patch), err
}
