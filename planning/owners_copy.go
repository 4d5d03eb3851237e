package planning

import (
	"fmt"
	"strings"
)

// OwnersCopy is the plan as the owner sees it, where a review branch has added to it.
type OwnersCopy struct {
	Texts
	Branch string // "" if there is only one copy
}

// InOwnersCopy gives the problems the lines that the owner's files have. A line that
// they lack is named on the review branch, as git show takes it.
func (p *Plan) InOwnersCopy(problems []Problem) []Problem {
	owners := p.options.Owners
	if owners.Branch == "" || len(problems) == 0 {
		return problems
	}
	if p.ownersLines == nil {
		p.ownersLines = map[string]map[int]int{
			Path(RoadmapFile): sameLines(p.Texts().Roadmap, owners.Roadmap),
			Path(BacklogFile): p.sameBacklogLines(owners.Backlog),
		}
	}
	placed := make([]Problem, len(problems))
	for i, problem := range problems {
		if lines, isKnown := p.ownersLines[problem.File]; isKnown && lines[problem.Line] > 0 {
			problem.Line = lines[problem.Line]
		} else if isKnown && problem.Line > 0 {
			problem.File = owners.Branch + ":" + problem.File
		}
		placed[i] = problem
	}
	return placed
}

// sameLines pairs the numbers of equal lines, in their order.
func sameLines(text, other string) map[int]int {
	unpaired, paired := map[string][]int{}, map[int]int{}
	for i, line := range strings.Split(other, "\n") {
		unpaired[strings.TrimSpace(line)] = append(unpaired[strings.TrimSpace(line)], i+1)
	}
	for i, line := range strings.Split(text, "\n") {
		if numbers := unpaired[strings.TrimSpace(line)]; len(numbers) > 0 {
			paired[i+1], unpaired[strings.TrimSpace(line)] = numbers[0], numbers[1:]
		}
	}
	return paired
}

// sameBacklogLines also knows a task whose line has got a tick, an ID or a status.
func (p *Plan) sameBacklogLines(owners string) map[int]int {
	paired := sameLines(p.Source(), owners)
	other, _ := ParseBacklog(owners) // one that cannot be read has no tasks
	for task, same := range p.backlog.sameTasksIn(other) {
		paired[task.Line] = same.Line
	}
	return paired
}

// place returns the file and the line at which the owner finds the task.
func (t *TaskStatus) place() string {
	at := t.inOwnersCopy([]Problem{{File: Path(BacklogFile), Line: t.Line}})[0]
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

func (t *TaskStatus) inOwnersCopy(problems []Problem) []Problem {
	if t.plan == nil {
		return problems
	}
	return t.plan.InOwnersCopy(problems)
}
