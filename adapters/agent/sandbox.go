package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"kelix/adapters/internal/sandbox"
	"kelix/adapters/proc"
	"kelix/loop/config"
	"kelix/loop/site"
)

// states says what each preset's program keeps in the home folder.
var states = []sandbox.Agent{
	{
		Name: "claude", State: []string{".claude/", ".claude.json"}, Logins: []string{".claude/.credentials.json"},
		Settings: []string{
			".claude.json", ".claude/settings.json", ".claude/CLAUDE.md", ".claude/*.md", ".claude/*.sh", ".claude/*.py",
			".claude/agents", ".claude/commands", ".claude/hooks", ".claude/rules", ".claude/skills", ".claude/plugins", ".claude/output-styles",
		},
		Reads: []string{"Library/Keychains"},
	},
	{
		Name: "codex", State: []string{".codex/"}, Logins: []string{".codex/auth.json"},
		Settings: []string{".codex/config.toml", ".codex/*.config.toml", ".codex/AGENTS.md", ".codex/.env", ".codex/hooks.json", ".codex/rules", ".codex/prompts", ".codex/skills/[^.]*"},
		Reads:    []string{".agents"},
	},
	{
		Name: "gemini", State: []string{".gemini/"}, Logins: []string{".gemini/oauth_creds.json"},
		Settings: []string{
			".gemini/settings.json", ".gemini/google_accounts.json", ".gemini/gemini-credentials.json", ".gemini/GEMINI.md", ".gemini/.env",
			".gemini/agents", ".gemini/commands", ".gemini/extensions", ".gemini/hooks", ".gemini/policies", ".gemini/skills",
		},
		Reads: []string{".agents"},
	},
	{
		Name: "opencode", State: []string{".config/opencode/", ".local/share/opencode/", ".local/state/opencode/"}, Logins: []string{".local/share/opencode/auth.json"},
		Settings: []string{
			".config/opencode/opencode.json", ".config/opencode/*.json*", ".config/opencode/AGENTS.md", ".local/state/opencode/model.json",
			".config/opencode/agent*", ".config/opencode/command*", ".config/opencode/plugin*", ".config/opencode/skill*", ".config/opencode/tool*",
		},
		Reads: []string{".agents"},
	},
	{
		Name: "cursor", State: []string{".cursor/", ".config/cursor/"}, Logins: []string{".config/cursor/auth.json"},
		Settings: []string{".cursor/*.json", ".cursor/rules", ".config/cursor/cli-config.json"},
		Reads:    []string{".local/share/cursor-agent", "Library/Keychains"},
	},
	{
		Name: "kiro", State: []string{".kiro/", ".local/share/kiro-cli/"},
		Settings: []string{".kiro/settings/*", ".kiro/agents", ".kiro/steering", ".local/share/kiro-cli/data.sqlite3"},
	},
	{Name: "copilot", State: []string{".copilot/"}, Settings: []string{".copilot/*.json", ".copilot/*.md", ".copilot/agents"}, Reads: []string{"Library/Keychains"}},
	{
		Name: "aider", State: []string{".aider/", ".aider.conf.yml", ".aider.model.settings.yml", ".aider.model.metadata.json"},
		Settings: []string{".aider/oauth-keys.env", ".aider.conf.yml", ".aider.model.settings.yml", ".aider.model.metadata.json"},
	},
	{Name: "amp", State: []string{".config/amp/", ".local/share/amp/"}, Settings: []string{".config/amp/*"}, Logins: []string{".local/share/amp/secrets.json"}},
}

// confine returns the shell for an agent, and fits its command to that. Where kelix's sandbox takes the place
// of the agent's own, that is because Landlock allows no other inside, and bubblewrap none for root.
func confine(shell site.Shell, settings config.Agent, c *command) site.Shell {
	box, isSandbox := shell.(*sandbox.Shell)
	if !isSandbox {
		return shell
	}
	if settings.HasOwnSandbox() {
		return box.Shell
	}
	name := presetBehind(settings.Adapter, c.args[0])
	switch name {
	case "codex":
		if at := slices.Index(c.args, "workspace-write"); at > 0 && !c.inShell {
			c.args[at] = "danger-full-access"
		}
	case "claude":
		if filepath.Base(c.args[0]) == name && !slices.Contains(c.args, "--settings") {
			c.add("--settings", `{"sandbox":{"enabled":false}}`)
		}
	case "gemini":
		c.env = append(c.env, "GEMINI_SANDBOX=false")
	}
	var state sandbox.Agent
	if at := slices.IndexFunc(states, func(state sandbox.Agent) bool { return state.Name == name }); at >= 0 {
		state = states[at]
	}
	if settings.HasBubblewrap() {
		state.WrapLength = len(c.wrap)
	}
	for _, word := range wordsOf(slices.Concat(c.wrap, c.env, c.args)) {
		if rest, isInHome := strings.CutPrefix(word, "~/"); isInHome {
			if word = filepath.Join(os.Getenv("HOME"), rest); filepath.IsLocal(rest) && !isInState(filepath.Clean(rest)) {
				state.FromHome = append(state.FromHome, filepath.Clean(rest))
			}
		}
		state.Words = append(state.Words, word)
	}
	return box.ForAgent(state)
}

// wordsOf returns the arguments, the values in those such as --config=FILE, and the words of any script for a shell.
func wordsOf(args []string) (words []string) {
	for i, arg := range args {
		if i > 1 && strings.HasSuffix(args[i-2], "sh") && strings.HasPrefix(args[i-1], "-") && strings.HasSuffix(args[i-1], "c") {
			words = append(words, wordsOf(scriptWords(arg))...)
		} else if _, value, found := strings.Cut(arg, "="); found {
			words = append(words, arg, value)
		} else {
			words = append(words, arg)
		}
	}
	return words
}

// scriptWords leaves out where output is sent. The home folder is a ~ in them, since it is another inside.
func scriptWords(script string) (words []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil // the shell says what is wrong
	}
	env := &expand.Config{Env: expand.ListEnviron(append(proc.JobEnvironment(), "HOME=~")...)}
	syntax.Walk(file, func(node syntax.Node) bool {
		if word, isWord := node.(*syntax.Word); isWord {
			if text, err := expand.Literal(env, word); err == nil { // else it has a command in it, whose words follow
				words = append(words, text)
			}
		}
		redirect, isRedirect := node.(*syntax.Redirect)
		return !isRedirect || redirect.Op == syntax.RdrIn
	})
	return words
}

// isInState reports whether a path in the home folder is a preset's, and so is already a link inside.
func isInState(name string) bool {
	return slices.ContainsFunc(states, func(state sandbox.Agent) bool {
		return slices.ContainsFunc(slices.Concat(state.State, state.Reads), func(own string) bool { return strings.HasPrefix(name+"/", filepath.Clean(own)+"/") })
	})
}

// presetBehind also knows a preset's program in a command of the owner's.
func presetBehind(adapter, program string) string {
	for _, p := range presets {
		if adapter == customAdapter && strings.HasPrefix(p.command, filepath.Base(program)+" ") {
			return p.name
		}
	}
	return adapter
}
