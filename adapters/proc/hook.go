package proc

import (
	"os"
	"slices"
	"strings"
)

// commitHookEnv holds what a git command tells its hooks about its own work.
var commitHookEnv = []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE", "GIT_CONFIG_PARAMETERS", "GIT_REFLOG_ACTION"}

// LeaveHook forgets the git command whose hook started kelix, if one did. Its
// author, date and -c settings would otherwise be those of every task's commit.
func LeaveHook() {
	if os.Getenv("GIT_INDEX_FILE") == "" && os.Getenv("GIT_REFLOG_ACTION") == "" {
		return
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(commitHookEnv, name) || strings.HasPrefix(name, "GITHEAD_") {
			_ = os.Unsetenv(name) // it fails only for an invalid name
		}
	}
}
