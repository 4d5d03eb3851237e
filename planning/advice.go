package planning

import (
	"fmt"
	"slices"
	"strings"
)

var (
	// A title that starts with one of these names no state to reach.
	vagueVerbs = strings.Fields(`improve enhance optimize optimise polish clean cleanup refactor tidy tweak revisit rework
		look investigate explore consider think review modernize modernise streamline simplify harden 优化 改进 完善`)
	// A title of nothing but these names no thing.
	vagueWords = strings.Fields(`fix do make add handle finish update change work on up the a an some all any various other more and or
		it this that them code codebase app project stuff things thing everything something rest bugs issues problems errors edge cases
		misc etc tbd todo wip better nicer faster good nice great general properly as needed`)
)

// hasCheck reports whether anything says when the task is done, beyond its title.
func (t *TaskStatus) hasCheck() bool {
	return t.Notes != "" && t.Origin == "" || len(t.Verify) > 0 ||
		slices.ContainsFunc(t.Requirements, func(r *RequirementStatus) bool { return len(r.Verify) > 0 })
}

// isVague reports whether nobody could tell when the task is done.
func (t *TaskStatus) isVague() bool {
	const shortTitle = 5
	words := strings.Fields(strings.ToLower(strings.TrimRight(t.Title, ".!?…。")))
	if len(words) == 0 || t.hasCheck() || hasDigit(t.Title) || strings.ContainsAny(strings.Join(words, ""), "`/._(\"") {
		return false
	}
	isComparison := slices.Contains([]string{"better", "nicer", "faster", "cleaner", "prettier"}, words[len(words)-1])
	return len(words) <= shortTitle && (isComparison || slices.Contains(vagueVerbs, words[0])) ||
		!slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(vagueWords, strings.Trim(word, ",")) })
}

const checkHint = `say what is true when it is done, in a "details:" note, and add a "verify:" command`

// Advice returns warnings of what will stop no task, but may waste an agent's work.
func (p *Plan) Advice() []Problem {
	advice := slices.Concat(Garbled(Path(BacklogFile), p.Source()), Garbled(Path(RoadmapFile), p.roadmap.doc.Source))
	warn := func(file string, line int, cause, hint string) {
		advice = append(advice, Problem{File: Path(file), Line: line, Cause: cause, Hint: hint, Warning: true})
	}
	const reusedHint = "give it an ID of its own, so that receipts and deps mean one thing"
	for _, task := range p.Tasks {
		if !task.State.Finished() && task.isVague() {
			warn(BacklogFile, task.Line, fmt.Sprintf("%s is too vague to check: %s", task.ID, quote(task.Title)), checkHint)
		}
		if old := p.Archive().Task(task.ID); old != nil && old.Title != task.Title {
			warn(BacklogFile, task.Line, "the archive has another task "+old.ID, reusedHint)
		}
	}
	for _, phase := range p.Phases {
		if p.Archive().Phase(phase.ID) != nil {
			warn(RoadmapFile, phase.Line, "the archive has another phase "+phase.ID, reusedHint)
		}
		for _, requirement := range phase.Uncovered() {
			warn(RoadmapFile, requirement.Line, requirement.ID+" has no task", fmt.Sprintf(`add one with "| phase: %s | req: %s", or run kelix plan --gaps`, phase.ID, requirement.ID))
		}
	}
	return advice
}
