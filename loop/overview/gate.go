package overview

import (
	"cmp"
	"slices"

	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// Gate is the evidence for one phase.
type Gate struct {
	*planning.PhaseStatus
	Missing  []planning.Blocker
	Shallow  bool
	Archived bool
	Graded   bool     // as in Status
	Broken   []string // the closed requirements, of this phase or an earlier one, that no longer hold
	// IsUnchecked is set for a closed phase whose requirements have checks that this clone has not run on the tip.
	IsUnchecked bool
}

// GateOf says whether a phase is closed, and if not, what is missing. With no
// reference it takes the active phase, or else the last. It runs nothing.
func GateOf(p *project.Project, reference string) (Gate, error) {
	v, err := p.Read()
	if err != nil {
		return Gate{}, err
	}
	if n := len(v.Plan.Phases); n > 0 {
		reference = cmp.Or(reference, v.Plan.ActiveID(), v.Plan.Phases[n-1].ID)
	} else if last := v.Plan.Archive().LastClosed(); last != nil {
		reference = cmp.Or(reference, last.ID)
	} else if reference == "" {
		return Gate{}, fault.New(fault.Setup, "the plan has no phases, so there is no gate", v.Plan.PhaseHint(""))
	}
	phase, err := v.Phase(reference)
	if err == nil {
		gate := GateIn(p, v, phase)
		for _, task := range v.Plan.Tasks {
			if task.State != planning.Verified { // the view is this gate's alone
				task.State = v.StateOf(task, false)
			}
		}
		return gate, nil
	}
	if v.Plan = v.Plan.Archive(); v.Plan.Phase(reference) == nil {
		return Gate{}, err
	}
	gate := GateIn(p, v, v.Plan.Phase(reference))
	if gate.Archived = true; gate.State != planning.Closed {
		gate.Missing = []planning.Blocker{{Cause: "the phase was removed, or work in it has been undone since it was archived"}}
	}
	return gate, nil
}

// GateIn is GateOf for a view that has been read already.
func GateIn(p *project.Project, v *project.View, phase *planning.PhaseStatus) Gate {
	gate := Gate{PhaseStatus: phase, Missing: gateBlockers(v, phase), Shallow: p.Repo.Shallow(), Graded: isGraded(v)}
	gate.IsUnchecked = v.ClosedUnchecked && phase.State == planning.Closed && len(phase.Checks()) > 0
	for _, b := range brokenUpTo(v, phase) {
		gate.Broken = append(gate.Broken, b.Requirement)
	}
	return gate
}

// brokenUpTo returns what is missing from its own phase, and from every later one, since it no longer holds.
func brokenUpTo(v *project.View, phase *planning.PhaseStatus) []ledger.Broken {
	return slices.DeleteFunc(slices.Clone(v.Broken), func(b ledger.Broken) bool {
		return slices.Index(v.Plan.Phases, v.Plan.Phase(b.Phase)) > slices.Index(v.Plan.Phases, phase)
	})
}

func gateBlockers(v *project.View, phase *planning.PhaseStatus) []planning.Blocker {
	var broken []planning.Blocker
	for _, b := range brokenUpTo(v, phase) {
		broken = append(broken, project.BrokenBlocker(b))
	}
	if phase.State == planning.Closed {
		return broken
	}
	if phase == v.Plan.Active && phase.Complete && v.Gate != nil {
		return v.GateBlockers()
	}
	missing := slices.Concat(broken, phase.Blockers())
	for _, requirement := range v.Unproved(phase) {
		missing = append(missing, requirement.ProofBlocker())
	}
	if unfinished := phase.Unfinished(); len(unfinished) > 0 {
		described := make([]string, len(unfinished))
		for i, task := range unfinished {
			described[i] = task.ID + " (" + string(v.StateOf(task, false)) + ")"
		}
		missing = append(missing, planning.Blocker{Cause: "unfinished tasks: " + planning.List(described)})
	}
	switch {
	case phase != v.Plan.Active:
		return append(missing, planning.Blocker{Cause: "the earlier phase " + v.Plan.ActiveID() + " is still open"})
	case phase.Complete && v.Batch(phase).AwaitsOwner():
		return append(missing, v.Batch(phase).Blocker())
	case phase.Complete && v.Batch(phase).IsDue():
		return append(missing, planning.Blocker{Cause: "the finished phase has not been reviewed", Hint: "kelix loop has that done, and closes it"})
	case phase.Complete:
		return append(missing, planning.Blocker{Cause: "the checks have not run on the finished phase", Hint: "kelix loop runs them and closes it"})
	case len(missing) == 0:
		return []planning.Blocker{{Cause: "the roadmap has an error in this phase", Hint: "see kelix lint"}}
	}
	return missing
}
