package planning

import (
	"fmt"
	"slices"
	"strings"
)

// Draft is the plan with a planner's additions, and what is wrong with them.
type Draft struct {
	Texts
	Added
	Problems []Problem
}

// Added names what a planner has added.
type Added struct{ Tasks, Phases, Requirements []string }

// Aim is what a planner was asked for.
type Aim struct {
	Goal   bool     // a plan for something new
	Phases []string // that must be left with no gap
	Task   bool     // at least one task
}

const onlyAddHint = "leave every line that was there as it was, with nothing new indented below it, and only add"

// WithDraft returns the plan with what a planner added to the texts that it was
// shown, and every new task proposed. The owner may have edited the plan since.
// If the planner did more than add, none of its work is taken.
func (p *Plan) WithDraft(shown, left Texts, aim Aim, clean func(string) string) Draft {
	// Proposed tasks are judged as they will be once they are approved.
	options := p.options
	options.Autonomous = true
	texts, problem := p.applyDraft(shown, left, clean)
	var next *Plan
	var tasks []int
	if problem == nil {
		next, problem = Read(texts, p.receipts, options)
	}
	if problem == nil {
		tasks, problem = p.backlog.newTasks(next.backlog)
	}
	if problem == nil {
		problem = p.roadmap.checkKeptIn(next.roadmap)
	}
	if problem != nil {
		return Draft{Texts: p.Texts(), Problems: []Problem{*problem}}
	}
	d := Draft{Texts: texts, Problems: newErrors(Assess(p.backlog, p.roadmap, p.receipts, options), next)}
	for _, i := range tasks {
		d.checkTask(next.Tasks[i], aim)
	}
	for i, phase := range next.Phases {
		d.checkPhase(p, phase, slices.Contains(aim.Phases, phase.ID))
		switch isNew := p.phases.exact[phase.ID] == nil; {
		case isNew && !aim.Goal:
			d.addError(RoadmapFile, phase.Line, "the new phase "+phase.ID+" was not asked for", "plan only the phases that the prompt names")
		case isNew && i < len(p.Phases):
			d.addError(RoadmapFile, phase.Line, "the new phase "+phase.ID+" would hold up the owner's", "put it after the phases that were there")
		}
	}
	if len(d.Problems)+len(d.Tasks) == 0 && (aim.Goal || aim.Task) {
		d.addError(BacklogFile, 0, "no task was added", "write the tasks into that file")
	}
	sortProblems(d.Problems)
	return d
}

func (d *Draft) addError(file string, line int, cause, hint string) {
	d.Problems = append(d.Problems, Problem{File: Path(file), Line: line, Cause: cause, Hint: hint})
}

func (d *Draft) checkTask(task *TaskStatus, aim Aim) {
	d.Tasks = append(d.Tasks, task.ID)
	switch {
	case task.source.item.Box.Ticked:
		d.addError(BacklogFile, task.Line, task.ID+" is ticked, and only the runner ticks", "leave the box empty")
	case task.isVague():
		d.addError(BacklogFile, task.Line, fmt.Sprintf("%s is too vague to check: %s", task.ID, quote(task.Title)), checkHint)
	case aim.Goal && !task.hasCheck():
		d.addError(BacklogFile, task.Line, task.ID+" has no way to check it", checkHint)
	}
}

func (d *Draft) checkPhase(before *Plan, phase *PhaseStatus, isAim bool) {
	const archived, reusedHint = "%s is in use in the archive", "take an ID that is new, such as "
	old := before.phases.exact[phase.ID]
	if old == nil {
		d.Phases = append(d.Phases, phase.ID)
		if before.Archive().Phase(phase.ID) != nil {
			d.addError(RoadmapFile, phase.Line, fmt.Sprintf(archived, "the phase ID "+phase.ID), reusedHint+before.NextPhaseID())
		}
	}
	if isAim && phase.HasGap() && len(phase.Coverage) == 0 {
		d.addError(RoadmapFile, phase.Line, "phase "+phase.ID+" still has no task", fmt.Sprintf(`add tasks with "| phase: %s"`, phase.ID))
	}
	for _, requirement := range phase.Coverage {
		isNew := before.requirements.exact[requirement.ID] == nil
		if isNew {
			d.Requirements = append(d.Requirements, requirement.ID)
		}
		switch {
		case isNew && before.Archive().Requirement(requirement.ID) != nil:
			d.addError(RoadmapFile, requirement.Line, fmt.Sprintf(archived, "the ID "+requirement.ID), reusedHint+before.NextRequirementID())
		case isNew && old != nil && old.State == Closed:
			d.addError(RoadmapFile, requirement.Line, fmt.Sprintf("%s would open the closed phase %s again", requirement.ID, phase.ID), "put it in a new phase")
		case requirement.NoProof && (isNew || !before.requirements.exact[requirement.ID].NoProof):
			d.addError(RoadmapFile, requirement.Line, "only the owner may excuse "+requirement.ID+" from proof", "leave out the note proof: none")
		case (isNew || isAim) && len(requirement.Tasks) == 0:
			d.addError(RoadmapFile, requirement.Line, requirement.ID+" has no task", fmt.Sprintf(`add one with "| phase: %s | req: %s"`, phase.ID, requirement.ID))
		}
	}
}

// newErrors leaves out those that the plan had before, wherever they now stand.
func newErrors(before, after *Plan) []Problem {
	key := func(problem Problem) string {
		cause, _, _ := strings.Cut(problem.Cause, " on line ")
		return cause
	}
	had := map[string]int{}
	for _, problem := range Errors(before.Problems) {
		had[key(problem)]++
	}
	return slices.DeleteFunc(Errors(after.Problems), func(problem Problem) bool {
		had[key(problem)]--
		return had[key(problem)] >= 0
	})
}
