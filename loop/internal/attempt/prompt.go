package attempt

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/role"
	"kelix/loop/memory"
	"kelix/loop/project"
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
	log := e.Caller.PutLog(files, a.Record)
	given := e.Caller.PutDocuments(files, a.Documents)
	if err := e.Worktree.PutPlan(files); err != nil {
		return "", err
	}
	input := prompt.Input{
		Checks: v.Checks(a.Task), Protected: planning.List(v.Config.Verify.Protect), Allowed: strings.Join(a.Task.Allow, ", "),
		State: state, Context: v.Context, Task: a.Task.WithOwnersLines(), Requirements: role.RequirementsOf(a.Task),
		TestFirst: a.isTestFirst(), MustProve: proof.IsRequired(v.Config, a.Task), Acceptance: acceptanceFor(a),
		Lessons: lessonsFor(v, a.Task), Debugged: a.Record.Debugged,
		TimeLimit: inWords(a.Reservation.Agent.Timeout), LandedIn: a.Stakes.landedIn, Research: v.Notes(a.Task.Phase), Rework: a.Rework,
	}
	if a.RedTip != nil {
		input.RedTip = &prompt.Failure{Reason: a.RedTip.Reason, Output: a.RedTip.Output}
	}
	if a.Record.Reason != "" {
		input.Failure = &prompt.Failure{Reason: a.Record.Reason, Output: a.Record.Output, Resumed: isResumed, Summary: a.Record.Summary, Log: log}
		input.Failure.IsOwners = a.Record.Reason == project.RejectedReason
	}
	text, err := v.Render(prompt.Executor, input)
	return text + given, err
}

func inWords(limit time.Duration) string {
	switch {
	case limit <= 0:
		return ""
	case limit > time.Minute && limit%time.Minute == 0:
		return fmt.Sprintf("%d minutes", limit/time.Minute)
	}
	return fmt.Sprintf("%g seconds", limit.Seconds())
}

// acceptanceFor returns the tests of the requirements that the task cites.
func acceptanceFor(a *Attempt) (tests []prompt.AcceptanceTest) {
	for _, requirement := range a.Task.Requirements {
		files := a.Stakes.Acceptance[requirement.ID]
		for _, path := range slices.Sorted(maps.Keys(files)) {
			stored := planning.Path(planning.AcceptanceTest{Path: path}.StoredAt(planning.Phase{ID: requirement.PhaseID()}))
			if test := (prompt.AcceptanceTest{Document: prompt.Quoted(path, files[path]), StoredAt: stored}); !slices.Contains(tests, test) {
				tests = append(tests, test)
			}
		}
	}
	return tests
}

// lessonsFor returns those that bear most on a task, within a budget that does
// not grow with the project.
func lessonsFor(v role.View, task *planning.TaskStatus) []string {
	const budget = 700
	text := v.Files[memory.File].Text
	if text == "" {
		return nil
	}
	return memory.Relevant(text, role.About(task), budget)
}
