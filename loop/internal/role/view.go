// Package role calls agents: a prompt goes in, and a result comes out. A role's settings
// are in config, its prompt is in prompt/templates, and what it is for is in the package
// that asks it, such as review, planner or debugger.
package role

import (
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// View is what a worker knows of the project. Nothing changes it, and no later
// reading of the project shares anything with it that does change.
type View struct {
	Config  config.Config
	Tip     string
	Files   branch.Files // the plan's folder, with its IDs and ticks
	State   planning.State
	Context string // the owner's decisions for the active phase
}

// ViewOf takes that from a reading of the project.
func ViewOf(v *project.View) View {
	view := View{Config: v.Config, Tip: v.Tip, Files: v.With(branch.Change{Backlog: v.Plan.Synced()}), State: v.State("")}
	if v.Plan.Active != nil {
		view.Context = v.Files[planning.ContextFile(v.Plan.Active.Phase)].Text
	}
	return view
}

// Render writes a prompt, by the owner's template if there is one.
func (v View) Render(name prompt.Name, input prompt.Input) (string, error) {
	text, problem := prompt.Render(name, v.Files[name.File()].Text, input)
	if problem != nil {
		return "", fault.From(fault.Setup, *problem)
	}
	return text, nil
}

// Checks returns all that a task's work may have to pass, as a prompt shows it.
func (v View) Checks(task *planning.TaskStatus) []string {
	checks := slices.Concat(v.Config.Verify.Commands, task.Verify)
	for i, command := range v.Config.Verify.Commands {
		if globs := v.Config.Verify.Paths[command]; len(globs) > 0 {
			checks[i] += "  # only for a change to " + strings.Join(globs, ", ")
		}
	}
	return checks
}

// RequirementsOf lists those that the tasks cite, each once.
func RequirementsOf(tasks ...*planning.TaskStatus) (requirements []planning.Requirement) {
	for _, task := range tasks {
		for _, requirement := range task.Requirements {
			if !slices.ContainsFunc(requirements, func(r planning.Requirement) bool { return r.ID == requirement.ID }) {
				requirements = append(requirements, requirement.Requirement)
			}
		}
	}
	return requirements
}
