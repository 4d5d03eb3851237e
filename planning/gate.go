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
			covered := &RequirementStatus{Requirement: requirement, phase: status, receipts: p.receipts}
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

// withoutProposed leaves out the proposed tasks.
func withoutProposed(tasks []*TaskStatus) []*TaskStatus {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *TaskStatus) bool { return t.State == Proposed })
}
