package steer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
)

// Objection is why the owner does not accept a requirement as met.
type Objection struct{ Requirement, Why string }

// Object adds a ready task for each objection, which opens the phase again. It
// returns their IDs.
func Object(p *project.Project, phase string, objections []Objection) (ids []string, err error) {
	_, err = p.Amend("add fixes for phase "+phase, func(v *project.View) (project.Edits, error) {
		ids = nil
		for _, objection := range objections {
			requirement, err := requirementOf(v, phase, objection.Requirement)
			if err != nil {
				return nil, err
			}
			if strings.TrimSpace(objection.Why) == "" {
				return nil, fault.New(fault.Setup, "there is no reason why "+requirement.ID+" fails", "say what you did, what you expected and what you saw")
			}
			task, err := p.AppendTask(v, requirement.FixText(v.Plan.NextID(), objection.Why))
			if err != nil {
				return nil, err
			}
			ids = append(ids, task.ID)
		}
		return project.BacklogEdit(v.Plan.Source()), nil
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

// Pass records that the owner has tried verified requirements of a phase, and found them met. That
// holds until their text or their work changes. It returns their IDs.
func Pass(p *project.Project, phase string, references []string) (ids []string, err error) {
	if err := p.Follow(); err != nil {
		return nil, err
	}
	_, err = p.Update(func(v *project.View) (branch.Change, error) {
		var trailers []string
		ids = nil
		for _, reference := range references {
			requirement, err := requirementOf(v, phase, reference)
			switch {
			case err != nil:
				return branch.Change{}, err
			case requirement.State != planning.RequirementVerified:
				cause := fmt.Sprintf("nothing was recorded: %s is %s, not verified", requirement.ID, requirement.State)
				return branch.Change{}, fault.New(fault.Setup, cause, planning.Command("gate", requirement.PhaseID())+" says what it lacks")
			case slices.Contains(ids, requirement.ID):
				continue
			}
			if ids = append(ids, requirement.ID); requirement.Tried() == "" {
				trailers = append(trailers, requirement.TriedTrailer())
			}
		}
		if len(trailers) == 0 {
			return branch.Change{}, nil
		}
		return v.PlanCommit("record that the owner has tried "+planning.List(ids), trailers...), p.Reconcile(v, true)
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

func requirementOf(v *project.View, phaseReference, reference string) (*planning.RequirementStatus, error) {
	phase, err := v.Phase(phaseReference)
	if err != nil {
		return nil, err
	}
	if requirement := v.Plan.Requirement(reference); slices.Contains(phase.Coverage, requirement) {
		return requirement, nil
	}
	var ids []string
	for _, requirement := range phase.Coverage {
		ids = append(ids, requirement.ID)
	}
	return nil, fault.New(fault.Setup, fmt.Sprintf("phase %s has no requirement %q", phase.ID, reference), "it has "+cmp.Or(planning.List(ids), "none"))
}
