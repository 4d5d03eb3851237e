package agent

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"

	"kelix/adapters/agent/stream"
	"kelix/loop/config"
	"kelix/loop/prompt"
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
	loginPrompt  string // what it prints, in place of a stream, before it waits for a browser
	keys         []string
	leftoverGlob string // a glob of what it leaves in the worktree

	skipsIgnored bool // it will not write a file that git ignores
	errors       printedErrors

	// Without a reader, the agent's output is only text.
	stdout      func() stream.Reader
	stderr      stream.Reader
	exit        func(code int, report *stream.Report)
	reportsCost bool
	needsResult bool // a stream that ends without one was cut short, whatever the exit status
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
	{
		name: "cursor", command: "cursor-agent -p --force --trust --output-format stream-json {prompt}",
		modelFlag: "--model", login: "run cursor-agent login", keys: []string{"CURSOR_API_KEY"},
		stdout: stream.Claude, needsResult: true, errors: cursorErrors,
	},
	{
		name: "kiro", command: "kiro-cli chat --no-interactive --trust-all-tools",
		modelFlag: "--model", login: "run kiro-cli login", keys: []string{"KIRO_API_KEY"}, errors: kiroErrors,
	},
	{
		name: "copilot", command: "copilot --allow-all-tools --no-ask-user",
		modelFlag: "--model", login: "run copilot and type /login", keys: []string{"COPILOT_GITHUB_TOKEN"}, errors: copilotErrors,
	},
	{
		name: "aider",
		command: "aider --message-file {prompt_file} --yes-always --no-auto-commits --no-dirty-commits --no-gitignore --no-check-update" +
			" --no-detect-urls --disable-playwright --no-show-release-notes --no-show-model-warnings" +
			" --chat-history-file .kelix/aider-chat.md --input-history-file .kelix/aider-input" +
			" --add-gitignore-files --file " + prompt.ResultFile, // it names files from the repository's top, and the prompt from the project's
		modelFlag: "--model", login: "set the API key of the model's provider where kelix runs",
		leftoverGlob: ".aider.tags.cache.v*", skipsIgnored: true, errors: aiderErrors,
	},
	{
		name: "amp", command: "amp --dangerously-allow-all --stream-json -x",
		login: "run amp login", loginPrompt: "No API key found", keys: []string{"AMP_API_KEY"},
		stdout: stream.Claude, needsResult: true, errors: ampErrors,
	},
	{name: customAdapter},
}

// streams reports whether the command, which may be the owner's, asks for a stream that is read.
func (p preset) streams(a config.Agent) bool {
	return p.stdout != nil && strings.Contains(cmp.Or(a.Command, p.command), "json")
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
