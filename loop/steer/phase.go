package steer

import (
	"fmt"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
)

// AddPhase adds a phase after another, or with no reference at the roadmap's
// end, and returns its ID.
func AddPhase(p *project.Project, title, afterReference string) (id string, err error) {
	_, err = p.Amend("add a phase", func(v *project.View) (_ project.Edits, err error) {
		var after *planning.PhaseStatus
		if afterReference != "" {
			if after, err = v.Phase(afterReference); err != nil {
				return nil, err
			}
		}
		var roadmap string
		roadmap, id = v.Plan.WithPhase(title, after, func(id string) bool {
			return v.Files[planning.ContextFile(planning.Phase{ID: id})].Text != "" // another phase's decisions
		})
		return roadmapEdit(p, v, roadmap, func(plan *planning.Plan) bool { return plan.Phase(id) != nil })
	})
	return id, err
}

// roadmapEdit makes sure that a new roadmap shows what was added to it.
func roadmapEdit(p *project.Project, v *project.View, roadmap string, shows func(*planning.Plan) bool) (project.Edits, error) {
	made := project.Edits{{Name: planning.RoadmapFile, Text: roadmap}}
	plan, err := p.Assess(v, v.With(branch.Change{Edits: made}))
	if err == nil && !shows(plan) {
		err = project.Hidden(planning.RoadmapFile)
	}
	return made, err
}

// RemovePhase moves a phase that has no verified work to the archive, with its
// tasks. It returns their IDs.
func RemovePhase(p *project.Project, reference string) (id string, tasks []string, err error) {
	_, err = p.Amend("remove phase "+reference, func(v *project.View) (project.Edits, error) {
		if err := p.Edit(v, v.Plan.Synced()); err != nil {
			return nil, err
		}
		phase, err := v.Phase(reference)
		if err != nil {
			return nil, err
		}
		if verified := planning.IDs(phase.Verified()); len(verified) > 0 {
			return nil, fault.New(fault.Setup, fmt.Sprintf("phase %s has verified work, so it stays: %s", phase.ID, planning.List(verified)),
				"remove the requirements and tasks that you no longer want, and let the phase close")
		}
		move := v.Plan.Removing(phase)
		if waiting := planning.IDs(v.Plan.Dependents(move)); len(waiting) > 0 {
			return nil, fault.New(fault.Setup, fmt.Sprintf("phase %s stays, since other tasks depend on its own: %s", phase.ID, planning.List(waiting)),
				"remove those deps first, or move the tasks to another phase")
		}
		id, tasks = phase.ID, planning.IDs(move.Tasks)
		return v.Archiving(move, planning.Removed), nil
	})
	return id, tasks, err
}

// AddMilestone starts a milestone at the roadmap's end, and returns its ID.
func AddMilestone(p *project.Project, title string) (id string, err error) {
	_, err = p.Amend("add a milestone", func(v *project.View) (_ project.Edits, err error) {
		var roadmap string
		if roadmap, id, err = v.Plan.WithMilestone(title); err != nil {
			return nil, fault.New(fault.Setup, err.Error(), "start the title with another version, or with none")
		}
		return roadmapEdit(p, v, roadmap, func(plan *planning.Plan) bool {
			return slices.ContainsFunc(plan.Milestones(), func(m planning.MilestoneStatus) bool { return m.ID == id && m.Line > 0 })
		})
	})
	return id, err
}
