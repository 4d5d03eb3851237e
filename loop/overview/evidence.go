package overview

import (
	"slices"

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
	Commits     []string                  `json:"-"` // that hold its work or its receipts
	Proof       planning.Proof            `json:"evidence"`
	// Tried is the commit by which the owner said, with kelix accept, that it is met. It is "" once that is out of date.
	Tried string `json:"tried"`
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
	Proof    *planning.Proof    `json:"evidence"` // null until it is verified
	// Concerns are the reasons to look at its work on the branch, worst first.
	Concerns []planning.Concern `json:"concerns"`
}

// RequirementStatus is how far one requirement is from verified.
type RequirementStatus struct {
	ID      string                    `json:"id"`
	Text    string                    `json:"text"`
	State   planning.RequirementState `json:"state"`
	Commits []string                  `json:"commits"`
	Proof   planning.Proof            `json:"evidence"`
}

// TraceOf is where the views get what they say of a requirement and its tasks. It leaves
// out the phase, and each task's checks and concerns, which only reports
// show and which take time to find.
func TraceOf(r *planning.RequirementStatus) Traced {
	traced := Traced{Requirement: r.ID, Text: r.Text, State: r.State, Checks: orEmpty(r.PassedChecks()), Tasks: make([]Evidence, len(r.Tasks)), Proof: r.Proof(), Tried: r.Tried()}
	for i, task := range r.Tasks {
		traced.Tasks[i] = evidenceOf(task)
		traced.addCommits(traced.Tasks[i].Commits...)
	}
	traced.addCommits(r.Commits...)
	return traced
}

func (t *Traced) addCommits(commits ...string) {
	for _, commit := range commits {
		if commit != "" && !slices.Contains(t.Commits, commit) {
			t.Commits = append(t.Commits, commit)
		}
	}
}

// requirementStatusOf leaves out the tasks, whose proofs a status has read already.
func requirementStatusOf(r *planning.RequirementStatus) RequirementStatus {
	return RequirementStatus{ID: r.ID, Text: r.Text, State: r.State, Commits: orEmpty(r.Commits), Proof: r.Proof()}
}

// Others returns the evidence for the phase's tasks that serve no requirement.
func (g Gate) Others() (others Traced) {
	for _, task := range g.Tasks {
		if len(task.Requirements) > 0 {
			continue
		}
		others.Tasks = append(others.Tasks, evidenceOf(task))
		others.addCommits(append(task.Commits(), task.Commit)...)
	}
	return others
}

func evidenceOf(task *planning.TaskStatus) Evidence {
	e := Evidence{Task: task.ID, Title: task.Title, State: task.State, Commit: task.Commit, Commits: orEmpty(task.Commits()), Attested: task.Attested, Proof: task.Proof()}
	if task.State == planning.Verified {
		e.Review = task.Reviewed.String()
	}
	return e
}

// evidence is evidenceOf with the task's checks and concerns, and its state as the owner is told it.
func (j journalSummary) evidence(v *project.View, plan *planning.Plan, task *planning.TaskStatus) Evidence {
	e := evidenceOf(task)
	e.Checks = orEmpty(j.checks[task.Commit])
	if e.Concerns = append([]planning.Concern{}, plan.Concerns(task)...); task.State != planning.Verified {
		e.State = v.StateOf(task, j.isRunning)
	}
	return e
}

// trace is TraceOf with all that it leaves out, for each requirement of the phases.
func (j journalSummary) trace(v *project.View, plan *planning.Plan, phases []*planning.PhaseStatus) []Traced {
	trace := []Traced{}
	for _, phase := range phases {
		for _, requirement := range phase.Coverage {
			traced := TraceOf(requirement)
			traced.Phase = phase.ID
			for i, task := range requirement.Tasks {
				traced.Tasks[i] = j.evidence(v, plan, task)
			}
			trace = append(trace, traced)
		}
	}
	return trace
}
