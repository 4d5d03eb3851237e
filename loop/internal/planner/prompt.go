package planner

import (
	"maps"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/research"
	"kelix/planning"
)

// promptInput returns the folder and the start of the prompt for an agent that
// thinks about the plan. Research that has expired is in neither.
func promptInput(v *project.View, files branch.Files, goal string) (branch.Files, prompt.Input) {
	// A longer goal would not fit into the one argument that some agents take.
	const longestGoal, goalFile = 48 << 10, "goal.md"
	files = maps.Clone(files)
	input := prompt.Input{Checks: v.Config.Verify.Commands, State: v.State("").String(), Goal: goal, MustProve: v.Config.Proof.IsRequired()}
	if len(goal) > longestGoal {
		files[goalFile], input.Goal = branch.File{Text: goal}, "The goal is too long to stand here. Read all of "+planning.Path(goalFile)+"."
	}
	for _, note := range research.Notes(files) {
		if note.HasExpired(time.Now()) {
			delete(files, note.File)
		} else {
			input.Research = append(input.Research, prompt.Quoted(planning.Path(note.File), note.Text))
		}
	}
	return files, input
}

func describe(v *project.View, phase *planning.PhaseStatus) prompt.Phase {
	described := prompt.Phase{Phase: phase.Phase, Context: strings.TrimSpace(v.Files[planning.ContextFile(phase.Phase)].Text)}
	for _, requirement := range phase.Uncovered() {
		described.Uncovered = append(described.Uncovered, requirement.ID)
	}
	return described
}
