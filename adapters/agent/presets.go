package agent

import (
	"os/exec"
	"slices"
	"strings"

	"kelix/adapters/agent/stream"
)

// preset is a known agent. None turns off more of the agent's safeguards than
// unattended work needs.
type preset struct {
	name    string
	command string // reads the prompt on stdin, unless it has a placeholder for it
	env     []string

	modelFlag    string
	budgetFlag   string // caps one run, in dollars
	login        string // what the owner does to log in
	keys         []string
	leftoverGlob string // a glob of what it leaves in the worktree

	// Without a reader, the agent's output is only text.
	stdout      func() stream.Reader
	stderr      stream.Reader
	exit        func(code int, report *stream.Report)
	reportsCost bool
}

// customAdapter runs the owner's own command.
const customAdapter = "cmd"

var presets = []preset{
	{
		name:      "claude",
		command:   "claude -p --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash",
		env:       []string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"}, // a background shell would keep it alive
		modelFlag: "--model", budgetFlag: "--max-budget-usd",
		login: "run claude and type /login", keys: []string{"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"},
		stdout: stream.Claude, reportsCost: true,
	},
	{
		name:      "codex",
		command:   "codex exec --json -s workspace-write --disable unbounded_connection_retries -",
		modelFlag: "-m", login: "run codex login", keys: []string{"CODEX_API_KEY"},
		stdout: stream.Codex,
	},
	{
		name:      "gemini",
		command:   "gemini -o stream-json --approval-mode yolo --skip-trust",
		modelFlag: "-m", login: "run gemini and sign in", keys: []string{"GEMINI_API_KEY"},
		stdout: stream.Gemini, exit: stream.GeminiExit,
	},
	{
		name:      "opencode",
		command:   "opencode run --format json --auto --title task --print-logs --log-level ERROR",
		modelFlag: "-m", login: "run opencode auth login",
		stdout: stream.Opencode, stderr: stream.OpencodeLog, reportsCost: true,
	},
	{name: "cursor", command: "cursor-agent -p --force --trust --output-format stream-json {prompt}", modelFlag: "--model", keys: []string{"CURSOR_API_KEY"}},
	{name: "kiro", command: "kiro-cli chat --no-interactive --trust-all-tools", modelFlag: "--model", keys: []string{"KIRO_API_KEY"}},
	{name: "copilot", command: "copilot --allow-all-tools --no-ask-user", modelFlag: "--model", keys: []string{"COPILOT_GITHUB_TOKEN"}},
	{
		name: "aider",
		command: "aider --message-file {prompt_file} --yes-always --no-auto-commits --no-dirty-commits --no-gitignore --no-check-update" +
			" --chat-history-file .kelix/aider-chat.md --input-history-file .kelix/aider-input",
		modelFlag: "--model", leftoverGlob: ".aider.tags.cache.v*",
	},
	{name: "amp", command: "amp --dangerously-allow-all --stream-json -x", keys: []string{"AMP_API_KEY"}},
	{name: customAdapter},
}

func presetOf(adapter string) (preset, bool) {
	i := slices.IndexFunc(presets, func(p preset) bool { return p.name == adapter })
	if i < 0 {
		return preset{}, false
	}
	return presets[i], true
}

func adapterNames() []string {
	var names []string
	for _, preset := range presets {
		names = append(names, preset.name)
	}
	return names
}

// Installed returns the first preset whose program is on PATH, or "".
func Installed() string {
	for _, preset := range presets {
		if program, _, _ := strings.Cut(preset.command, " "); program != "" {
			if _, err := exec.LookPath(program); err == nil {
				return preset.name
			}
		}
	}
	return ""
}
