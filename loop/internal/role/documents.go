package role

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/prompt"
	"kelix/planning"
)

// About returns the owner's words on a task and its requirements.
func About(task *planning.TaskStatus) string {
	return asked(prompt.Input{Task: task.Task, Requirements: RequirementsOf(task)})
}

// asked returns those of a prompt's words that say what is wanted.
func asked(input prompt.Input) string {
	texts, tasks, requirements := []string{input.Goal, input.Context}, []planning.Task{input.Task}, input.Requirements
	if input.Review != nil {
		tasks = append(tasks, input.Review.Tasks...)
	}
	for _, phase := range input.Phases {
		texts, requirements = append(texts, phase.Context), slices.Concat(requirements, phase.Requirements)
	}
	for _, task := range tasks {
		if !task.IsFromIssue() { // its author is not to pick files from the owner's checkout
			texts = append(texts, task.Title, task.Notes)
		}
	}
	for _, requirement := range requirements {
		texts = append(texts, requirement.Text)
	}
	return strings.Join(texts, "\n")
}

// PutDocuments adds files that only the owner's checkout has to an agent's copy of the plan,
// and returns what its prompt has to say of them.
func (c Caller) PutDocuments(files branch.Files, documents map[string]string) string {
	const folder = "uncommitted/"
	var note strings.Builder
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		files[folder+name] = branch.File{Text: c.Log.Secrets.Scrub(documents[name])}
		fmt.Fprintf(&note, "\nThe owner has not committed %s. Read it at %s, and do not add it to your work.\n", name, planning.Path(folder+name))
	}
	return note.String()
}
