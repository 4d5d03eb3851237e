package agent

import (
	"os/exec"
	"slices"
)

// preset is a known agent's command line. Each reads the prompt on stdin, and
// none turns off more of the agent's safeguards than unattended work needs.
type preset struct {
	name    string
	command string
	env     []string
}

var presets = []preset{
	{
		name:    "claude",
		command: "claude -p --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash",
		env:     []string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"}, // a background shell would keep it alive
	},
	{name: "codex", command: "codex exec --json -s workspace-write -"},
	{name: "gemini", command: "gemini -o stream-json --approval-mode yolo --skip-trust"},
	{name: "opencode", command: "opencode run --format json --auto --title task"},
}

// customAdapter runs the owner's own command.
const customAdapter = "cmd"

func adapterNames() []string {
	var names []string
	for _, preset := range presets {
		names = append(names, preset.name)
	}
	return append(names, customAdapter)
}

// Installed returns the first preset whose program is on PATH, or "".
func Installed() string {
	i := slices.IndexFunc(presets, func(p preset) bool {
		_, err := exec.LookPath(p.name)
		return err == nil
	})
	if i < 0 {
		return ""
	}
	return presets[i].name
}
