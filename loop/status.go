package loop

import (
	"cmp"
	"errors"
	"slices"

	"kelix/loop/fault"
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
	Tasks              []TaskStatus  `json:"tasks"`
	Phases             []PhaseStatus `json:"phases"`

	Needs []planning.Blocker `json:"-"` // Blockers, with what to do about them
	Next  []TaskStatus       `json:"-"` // the tasks that can run, in order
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
}

// PhaseStatus is where one phase stands.
type PhaseStatus struct {
	ID    string              `json:"id"`
	Title string              `json:"title"`
	State planning.PhaseState `json:"state"`
	Reqs  []RequirementStatus `json:"reqs"`
}

// RequirementStatus is how far one requirement is from verified.
type RequirementStatus struct {
	ID      string                    `json:"id"`
	State   planning.RequirementState `json:"state"`
	Commits []string                  `json:"commits"`
}

// Status reads the project. It runs and changes nothing.
func (p *Project) Status() (Status, error) {
	v, err := p.read()
	if err != nil {
		return Status{}, err
	}
	state := v.state("")
	status := Status{
		Version: 1, Branch: p.branch.Name, Milestone: state.Milestone, Phase: state.Phase,
		Running: p.parts.Store.Running(), Stopped: p.parts.Checkout.Stopped(), Shallow: p.parts.Repo.Shallow(),
		LastVerifiedCommit: state.LastVerifiedCommit, Needs: state.Blockers,
		Blockers: []string{}, Tasks: make([]TaskStatus, 0, len(v.plan.Tasks)), Phases: []PhaseStatus{},
	}
	for _, blocker := range state.Blockers {
		status.Blockers = append(status.Blockers, blocker.Cause)
	}
	for _, task := range v.plan.Tasks {
		status.Tasks = append(status.Tasks, v.taskStatus(task, status.Running))
	}
	for _, task := range v.plan.Queue(nil) {
		if next := v.taskStatus(task, status.Running); next.State != planning.Held {
			status.Next = append(status.Next, next)
		}
	}
	for _, phase := range v.plan.Phases {
		reqs := []RequirementStatus{}
		for _, requirement := range phase.Coverage {
			reqs = append(reqs, RequirementStatus{ID: requirement.ID, State: requirement.State, Commits: orEmpty(requirement.Commits)})
		}
		status.Phases = append(status.Phases, PhaseStatus{ID: phase.ID, Title: phase.Title, State: phase.State, Reqs: reqs})
	}
	return status, nil
}

func (v *view) taskStatus(task *planning.TaskStatus, running bool) TaskStatus {
	state := task.State
	if len(v.overlap(task)) > 0 {
		state = planning.Held
	} else if running && state == planning.Ready && v.ledger.Current == task.ID {
		state = planning.Running
	}
	return TaskStatus{
		ID: task.ID, Title: task.Title, State: state, Phase: task.Phase, Reqs: orEmpty(task.Reqs), Deps: orEmpty(task.Deps),
		Priority: task.Priority, Commit: task.Commit, Attempts: v.ledger.Task(task).Failed, Attested: task.Attested,
	}
}

// orEmpty keeps a list from being null in JSON.
func orEmpty(list []string) []string {
	if list == nil {
		return []string{}
	}
	return list
}

// Gate is the evidence for one phase.
type Gate struct {
	*planning.PhaseStatus
	Missing []planning.Blocker
	Shallow bool
}

// Gate says whether a phase is closed, and if not, what is missing. With no
// reference it takes the active phase, or else the last. It runs nothing.
func (p *Project) Gate(reference string) (Gate, error) {
	v, err := p.read()
	if err != nil {
		return Gate{}, err
	}
	if n := len(v.plan.Phases); n > 0 {
		reference = cmp.Or(reference, v.plan.ActiveID(), v.plan.Phases[n-1].ID)
	}
	phase, err := v.phase(reference)
	if err != nil {
		return Gate{}, err
	}
	return Gate{PhaseStatus: phase, Missing: v.missing(phase), Shallow: p.parts.Repo.Shallow()}, nil
}

func (v *view) missing(phase *planning.PhaseStatus) []planning.Blocker {
	if phase.State == planning.Closed {
		return nil
	}
	missing := phase.Blockers()
	if unfinished := phase.Unfinished(); len(unfinished) > 0 {
		described := make([]string, len(unfinished))
		for i, task := range unfinished {
			described[i] = task.ID + " (" + string(task.State) + ")"
		}
		missing = append(missing, planning.Blocker{Cause: "unfinished tasks: " + planning.List(described)})
	}
	switch {
	case phase != v.plan.Active:
		return append(missing, planning.Blocker{Cause: "the earlier phase " + v.plan.ActiveID() + " is still open"})
	case phase.Complete && v.gate != nil:
		return append(missing, v.gateBlocker())
	case phase.Complete:
		return append(missing, planning.Blocker{Cause: "the checks have not run on the finished phase", Hint: "kelix loop runs them and closes it"})
	case len(missing) == 0:
		return []planning.Blocker{{Cause: "the roadmap has an error in this phase", Hint: "see kelix lint"}}
	}
	return missing
}

// Lint returns what is wrong with the config and the plan. It runs nothing.
func (p *Project) Lint() ([]planning.Problem, error) {
	v, err := p.read()
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Kind == fault.Owner {
		refusal.Kind = fault.Setup
	}
	if err != nil {
		return nil, err
	}
	return slices.Concat(checkProblems(v.config), p.agentProblems(v), v.plan.Problems), nil
}

// Forecast returns the tasks that a run would attempt if all went well, and
// what would still need the owner. It runs and changes nothing.
func (p *Project) Forecast(options Options) ([]*planning.TaskStatus, []planning.Blocker, error) {
	v, err := p.read()
	if err != nil {
		return nil, nil, err
	}
	only, err := v.scope(options)
	if err != nil {
		return nil, nil, err
	}
	var tasks []*planning.TaskStatus
	if isTurn := only == nil || only == v.plan.Active; isTurn && v.breaker == nil {
		tasks = v.plan.Forecast(only, cmp.Or(options.MaxIterations, v.config.Loop.MaxIterations))
	}
	return tasks, v.blockers(), nil
}
