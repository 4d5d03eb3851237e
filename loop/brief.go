package loop

import (
	"errors"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/memory"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// brief gives the agent the live plan, and returns its prompt.
func (a *attempt) brief(resumed bool) (string, error) {
	v := a.view
	state := v.State(a.task.ID).String()
	if err := a.Branch.Write(v.Snapshot, branch.Change{State: state}); err != nil && !errors.Is(err, branch.ErrMoved) {
		return "", err
	}
	files := v.With(branch.Change{Backlog: v.Plan.Synced(), State: state})
	if earlier := a.record.Earlier; earlier != nil && a.exists(*earlier) {
		diff, err := a.Repo.Diff(earlier.Base, earlier.Tree)
		if err != nil {
			return "", err
		}
		files[earlierDiff] = branch.File{Text: diff}
	}
	if err := a.workspace.PutPlan(files); err != nil {
		return "", err
	}
	input := prompt.Input{
		Checks: a.checks(), Protected: planning.List(v.Config.Verify.Protect), Allowed: strings.Join(a.task.Allow, ", "),
		State: state, Task: a.task.Task, TestFirst: a.wantsProof(), Lessons: lessonsFor(v, a.task), Debugged: a.record.Debugged,
	}
	input.Context = phaseContext(v)
	input.Requirements = requirementsOf(a.task)
	if a.record.Reason != "" {
		input.Failure = &prompt.Failure{Reason: a.record.Reason, Output: a.record.Output, Resumed: resumed}
	}
	return render(v, prompt.Executor, input)
}

// render writes a prompt, by the owner's template if there is one.
func render(v *project.View, name prompt.Name, input prompt.Input) (string, error) {
	text, problem := prompt.Render(name, v.Files[name.File()].Text, input)
	if problem != nil {
		return "", fault.From(fault.Setup, *problem)
	}
	return text, nil
}

func requirementsOf(tasks ...*planning.TaskStatus) (requirements []planning.Requirement) {
	for _, task := range tasks {
		for _, requirement := range task.Requirements {
			if !slices.ContainsFunc(requirements, func(r planning.Requirement) bool { return r.ID == requirement.ID }) {
				requirements = append(requirements, requirement.Requirement)
			}
		}
	}
	return requirements
}

// lessonsFor returns those that bear most on a task, within a budget that does
// not grow with the project.
func lessonsFor(v *project.View, task *planning.TaskStatus) []string {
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

// phaseContext returns the owner's decisions for the active phase.
func phaseContext(v *project.View) string {
	if v.Plan.Active == nil {
		return ""
	}
	return v.Files[planning.ContextFile(v.Plan.Active.Phase)].Text
}
