package check

import (
	"slices"
	"strings"

	"kelix/loop/config"
	"kelix/loop/guard"
	"kelix/loop/shell"
)

// Scope is the change that checks run for. Its zero value is none, as on the tip.
type Scope struct {
	Task, Base string
	Changed    []string
}

const (
	baseVariable    = "KELIX_BASE"
	changedVariable = "KELIX_CHANGED"
)

// variables leaves the list of files empty where it is too long for one, as if all had to be checked.
func (s Scope) variables() []string {
	const longest = 100 << 10
	changed := strings.Join(s.Changed, "\n")
	if len(changed) > longest {
		changed = ""
	}
	return []string{"KELIX_TASK=" + s.Task, baseVariable + "=" + s.Base, changedVariable + "=" + changed}
}

// Narrow returns the settings without the checks that are limited to other paths. An empty change keeps them all.
func (s Scope) Narrow(settings config.Config) config.Config {
	settings.Verify.Commands = slices.DeleteFunc(slices.Clone(settings.Verify.Commands), func(command string) bool {
		globs := settings.Verify.Paths[command]
		return globs != nil && len(s.Changed) > 0 && !slices.ContainsFunc(s.Changed, func(path string) bool { return guard.Matches(globs, path) })
	})
	return settings
}

// readsScope reports whether a command may choose its tests by the change.
func (c Checker) readsScope(tree, command string) bool {
	text := command
	for _, file := range append(shell.Scripts(command), "Makefile", "package.json") {
		script, _, _ := c.Repo.File(tree, file) // what cannot be read says nothing
		text += script
	}
	return strings.Contains(text, baseVariable) || strings.Contains(text, changedVariable)
}
