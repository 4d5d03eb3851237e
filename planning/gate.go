package planning

import "slices"

// PhaseState says where a phase stands.
type PhaseState string

// The states of a phase.
const (
	Closed  PhaseState = "closed"
	Active  PhaseState = "active"
	Pending PhaseState = "pending"
)

// RequirementState says how far a requirement is from verified.
type RequirementState string

// The states of a requirement.
const (
	RequirementUncovered RequirementState = "uncovered"
	RequirementOpen      RequirementState = "open"
	RequirementClaimed   RequirementState = "claimed"
	RequirementChanged   RequirementState = "changed"
	RequirementVerified  RequirementState = "verified"
)

// PhaseStatus is a phase with its tasks and the state of its gate.
type PhaseStatus struct {
	Phase
	State    PhaseState
	Tasks    []*TaskStatus
	Coverage []*RequirementStatus
	// Complete is true once only the checks on the tip stand between the phase
	// and its receipt.
	Complete bool
	Commit   string // that holds its receipt, if closed

	index int
	order int // of its receipt in history
}

// RequirementStatus is a requirement with the work that covers it.
type RequirementStatus struct {
	Requirement
	State   RequirementState
	Tasks   []*TaskStatus
	Commits []string

	phase *PhaseStatus
}

// position orders phases; having none comes first.
func (p *PhaseStatus) position() int {
	if p == nil {
		return -1
	}
	return p.index
}

func (p *Plan) addPhases(roadmap Roadmap) {
	for i, phase := range roadmap.Phases {
		status := &PhaseStatus{Phase: phase, State: Pending, index: i}
		p.Phases = append(p.Phases, status)
		if p.phases.exact[phase.ID] == nil {
			p.phases.add(phase.ID, status)
		}
		for _, requirement := range phase.Requirements {
			covered := &RequirementStatus{Requirement: requirement, phase: status}
			status.Coverage = append(status.Coverage, covered)
			p.requirements.add(requirement.ID, covered)
		}
	}
}

func (p *Plan) assessPhases(receipts *Receipts) {
	for _, phase := range p.Phases {
		phase.assess(receipts)
	}
	p.activateNextPhase()
}

// activateNextPhase moves on to the next phase that is not closed.
func (p *Plan) activateNextPhase() {
	later := p.Phases[p.Active.position()+1:]
	p.Active = nil
	if i := slices.IndexFunc(later, func(phase *PhaseStatus) bool { return phase.State != Closed }); i >= 0 {
		p.Active = later[i]
		p.Active.State = Active
	}
}

// assess closes a phase only by a receipt that is no older than the work in
// it: what was redone since has not been through the gate.
func (p *PhaseStatus) assess(receipts *Receipts) {
	p.Complete = !p.hasError && !p.isUnplanned()
	newest := 0
	for _, task := range withoutProposed(p.Tasks) {
		p.Complete = p.Complete && task.State == Verified
		newest = max(newest, task.order)
	}
	for _, requirement := range p.Coverage {
		newest = max(newest, requirement.assess(receipts))
		p.Complete = p.Complete && requirement.State == RequirementVerified
	}
	if !p.Complete {
		return
	}
	if e := receipts.newest(kindPhase, p.ID, phaseFingerprint(p.Phase)); e != nil && e.state == inEffect && e.commit.order >= newest {
		p.State, p.Commit, p.order = Closed, e.commit.hash, e.commit.order
	}
}

func (p *PhaseStatus) isUnplanned() bool {
	return len(p.Coverage) == 0 && len(withoutProposed(p.Tasks)) == 0
}

// Checks returns the requirements' own checks.
func (p *PhaseStatus) Checks() []string {
	var checks []string
	for _, requirement := range p.Requirements {
		checks = append(checks, requirement.Verify...)
	}
	return checks
}

// assess sets the requirement's state, and returns the place in history of
// its newest evidence.
func (r *RequirementStatus) assess(receipts *Receipts) (newest int) {
	tasks := withoutProposed(r.Tasks)
	seen := map[string]bool{}
	cite := func(commit string, order int) {
		if newest = max(newest, order); !seen[commit] {
			seen[commit], r.Commits = true, append(r.Commits, commit)
		}
	}
	for _, task := range tasks {
		if task.State == Verified {
			cite(task.Commit, task.order)
		}
	}
	matching := receipts.allInEffect(kindRequirement, r.ID, Fingerprint(r.Text))
	for _, e := range matching {
		if e.detail == attestedDetail {
			cite(e.commit.hash, e.commit.order)
		}
	}
	switch verified, claimed := Count(tasks, Verified), Count(tasks, Claimed); {
	case len(r.Tasks) == 0:
		r.State = RequirementUncovered
	case len(tasks) == 0 || verified+claimed < len(tasks):
		r.State = RequirementOpen
	case claimed > 0:
		r.State = RequirementClaimed
	case len(matching) == 0:
		r.State = RequirementChanged
	default:
		r.State = RequirementVerified
	}
	return newest
}

// withoutProposed leaves out the proposed tasks.
func withoutProposed(tasks []*TaskStatus) []*TaskStatus {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *TaskStatus) bool { return t.State == Proposed })
}
