// Package overview says where a project stands and what has happened in it. It
// runs and changes nothing.
package overview

import (
	"cmp"
	"slices"
	"time"

	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/secret"
	"kelix/planning"
)

// ShallowNotice warns that receipts may be out of reach.
const ShallowNotice = "this is a shallow clone: history is missing, so older receipts are not seen; run git fetch --unshallow"

// Status is where a project stands. Its JSON is a promise to scripts: fields
// may be added, never removed.
type Status struct {
	Version            int           `json:"version"`
	Branch             string        `json:"branch"`
	Milestone          string        `json:"milestone"`
	Phase              string        `json:"phase"`
	Running            bool          `json:"running"`
	Stopped            bool          `json:"stopped"`
	Shallow            bool          `json:"shallow"`
	LastVerifiedCommit string        `json:"last_verified_commit"`
	Blockers           []string      `json:"blockers"`
	Flaky              []string      `json:"flaky"`
	RetryAt            *time.Time    `json:"retry_at"` // before which no agent is called
	RetryReason        string        `json:"retry_reason"`
	Spend              Spend         `json:"spend"`
	Tasks              []TaskStatus  `json:"tasks"`
	Phases             []PhaseStatus `json:"phases"`

	Needs []planning.Blocker `json:"needs"` // Blockers, with what to do about them
	Next  []TaskStatus       `json:"-"`     // the tasks that can run, in order

	// Requests lists what waits on a forge.
	Requests []project.OpenRequest `json:"-"`
	// Behind is the remote branch that has commits which the owner's base lacks, as far as has been fetched.
	Behind string `json:"behind,omitempty"`

	// Graded is set if proof is on, or ever was. Only then does Latest have the tasks that landed last.
	Graded bool         `json:"-"`
	Latest []TaskStatus `json:"-"`
}

// Verified counts the tasks that are.
func (s Status) Verified() (n int) {
	for _, task := range s.Tasks {
		if task.State == planning.Verified {
			n++
		}
	}
	return n
}

// Spend is what this clone's agents have used. A sum of dollars is null if
// there were calls and none of them had a price.
type Spend struct {
	TodayUSD    *float64 `json:"today_usd"`
	TotalUSD    *float64 `json:"total_usd"`
	TodayTokens int      `json:"today_tokens"`
	TotalTokens int      `json:"total_tokens"`
	TodayCalls  int      `json:"today_calls"`
	TotalCalls  int      `json:"total_calls"`
}

func spendOf(account ledger.Account) Spend {
	today, total := account.Today(time.Now()), account.Total
	today.Priced, total.Priced = today.Priced || today.Calls == 0, total.Priced || total.Calls == 0
	return Spend{today.Cost(), total.Cost(), today.Tokens, total.Tokens, today.Calls, total.Calls}
}

// TaskStatus is where one task stands.
type TaskStatus struct {
	ID       string             `json:"id"`
	Title    string             `json:"title"`
	State    planning.TaskState `json:"state"`
	Phase    string             `json:"phase"`
	Reqs     []string           `json:"reqs"`
	Deps     []string           `json:"deps"`
	Priority int                `json:"priority"`
	Commit   string             `json:"commit"`
	Attempts int                `json:"attempts"`
	Attested bool               `json:"attested"`
	Tokens   int                `json:"tokens"`
	CostUSD  *float64           `json:"cost_usd"` // null where no price was reported
	Review   planning.Level     `json:"review"`
	Verdict  planning.Verdict   `json:"verdict"`
	Change   string             `json:"change"` // that waits for approval
	Question string             `json:"question"`
	Revision string             `json:"revision"`
	Proof    *planning.Proof    `json:"evidence"` // null until it is verified
	// Request is the address of its open request on a forge.
	Request string `json:"request,omitempty"`
	// Approved is set while a change that the owner has approved waits to land.
	Approved bool `json:"approved,omitempty"`
	// Rejected is the owner's reason, until they approve another change or one lands.
	Rejected string `json:"rejected,omitempty"`
}

// PhaseStatus is where one phase stands.
type PhaseStatus struct {
	ID    string              `json:"id"`
	Title string              `json:"title"`
	State planning.PhaseState `json:"state"`
	Reqs  []RequirementStatus `json:"reqs"`
}

// StatusOf reads the project. It runs and changes nothing.
func StatusOf(p *project.Project) (Status, error) {
	v, err := p.Read()
	if err != nil {
		return Status{}, err
	}
	state := v.State("")
	if v.Ledger.Fault.Cause != "" {
		state.Blockers = slices.Insert(state.Blockers, 0, v.Ledger.Fault)
	}
	status := Status{
		Version: 1, Branch: p.Branch.Title(), Requests: v.OpenRequests(), Milestone: state.Milestone, Phase: state.Phase,
		Running: p.Store.Running(), Stopped: p.Checkout.Stopped(), Shallow: p.Repo.Shallow(),
		LastVerifiedCommit: state.LastVerifiedCommit, Needs: append([]planning.Blocker{}, state.Blockers...), Flaky: orEmpty(v.Ledger.Flaky),
		Blockers: causes(state.Blockers), Tasks: make([]TaskStatus, 0, len(v.Plan.Tasks)), Phases: []PhaseStatus{},
	}
	status.Spend = spendOf(v.Account)
	if status.Behind, err = p.Branch.Behind(cmp.Or(v.Config.Git.Remote, "origin")); err != nil {
		return Status{}, err
	}
	if _, limit := p.Available(v, config.Executor, time.Now(), nil, 0); limit != nil {
		status.RetryAt, status.RetryReason = &limit.Until, limit.Reason
	}
	for _, task := range v.Plan.Tasks {
		status.Tasks = append(status.Tasks, taskStatusOf(v, task, status.Running))
	}
	for _, task := range v.Plan.Queue(nil) {
		if next := taskStatusOf(v, task, status.Running); next.State != planning.Held {
			status.Next = append(status.Next, next)
		}
	}
	if status.Graded = isGraded(v); status.Graded {
		const most = 3
		for _, task := range v.Plan.LastLanded(most) {
			status.Latest = append(status.Latest, taskStatusOf(v, task, status.Running))
		}
	}
	for _, phase := range v.Plan.Phases {
		reqs := []RequirementStatus{}
		for _, requirement := range phase.Coverage {
			reqs = append(reqs, requirementStatusOf(requirement))
		}
		status.Phases = append(status.Phases, PhaseStatus{ID: phase.ID, Title: phase.Title, State: phase.State, Reqs: reqs})
	}
	return scrubbed(p, status), nil
}

func taskStatusOf(v *project.View, task *planning.TaskStatus, running bool) TaskStatus {
	level := cmp.Or(task.Reviewed.Level, planning.L0)
	var open ledger.Task
	if task.State != planning.Verified {
		open = v.Ledger.Task(task)
		level = v.Level(task, open)
	}
	return TaskStatus{
		Approved: open.Candidate != nil && open.Candidate.Review.Approved, Rejected: open.Rejected,
		Review: level, Verdict: task.Reviewed.Verdict, Change: project.ChangeID(v.Held(task)), Question: task.OpenQuestion(), Revision: task.Revision(), Request: v.RequestURL(task),
		ID: task.ID, Title: task.Title, State: v.StateOf(task, running), Phase: task.Phase, Reqs: orEmpty(task.Reqs), Deps: orEmpty(task.Deps),
		Priority: task.Priority, Commit: task.Commit, Attempts: v.Ledger.Task(task).Failed, Attested: task.Attested, Proof: task.Proof(),
		Tokens: v.Account.Task(task).Tokens, CostUSD: v.Account.Task(task).Cost(),
	}
}

// scrubbed masks the secrets before any view cuts a text, since half of one would not be recognised.
func scrubbed[T Status | TaskDetail | Proposals | Report | Submission](p *project.Project, value T) T {
	secret.ScrubAll(p.Secrets, &value)
	return value
}

// orEmpty keeps a list from being null in JSON.
func orEmpty(list []string) []string {
	if list == nil {
		return []string{}
	}
	return list
}
