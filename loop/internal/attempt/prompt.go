package attempt

import (
	"maps"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/role"
	"kelix/loop/memory"
	"kelix/loop/prompt"
	"kelix/planning"
)

// earlierDiff is the file, in the plan's folder, with a candidate that no longer applied.
const earlierDiff = "earlier.diff"

// State returns the text of STATE.md while the task is worked on.
func (a *Attempt) State() string {
	state := a.View.State
	state.CurrentTask = a.Task.ID
	return state.String()
}

// preparePrompt gives the agent the live plan, and returns its prompt.
func (e Executor) preparePrompt(a *Attempt, isResumed bool) (string, error) {
	v, files, state := a.View, maps.Clone(a.View.Files), a.State()
	files[planning.StateFile] = branch.File{Text: state}
	if earlier := a.Record.Earlier; Exists(e.Repo, earlier) {
		diff, err := e.Repo.Diff(earlier.Base, earlier.Tree)
		if err != nil {
			return "", err
		}
		files[earlierDiff] = branch.File{Text: diff}
	}
	if err := e.Worktree.PutPlan(files); err != nil {
		return "", err
	}
	input := prompt.Input{
		Checks: v.Checks(a.Task), Protected: planning.List(v.Config.Verify.Protect), Allowed: strings.Join(a.Task.Allow, ", "),
		State: state, Context: v.Context, Task: a.Task.Task, Requirements: role.RequirementsOf(a.Task),
		TestFirst: proof.IsTestFirst(v.Config, a.Task), Lessons: lessonsFor(v, a.Task), Debugged: a.Record.Debugged,
	}
	if a.Record.Reason != "" {
		input.Failure = &prompt.Failure{Reason: a.Record.Reason, Output: a.Record.Output, Resumed: isResumed}
	}
	return v.Render(prompt.Executor, input)
}

// lessonsFor returns those that bear most on a task, within a budget that does
// not grow with the project.
func lessonsFor(v role.View, task *planning.TaskStatus) []string {
	const budget = 700
	text := v.Files[memory.File].Text
	if text == "" {
		return nil
	}
	about := task.Title + "\n" + task.Notes
	for _, requirement := range task.Requirements {
		about += "\n" + requirement.Text
	}
	return memory.Relevant(text, about, budget)
}
