package agent

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"kelix/loop/config"
	"kelix/planning"
)

const (
	promptSlot     = "{prompt}"
	promptFileSlot = "{prompt_file}"
)

// command is an agent's command line, with its slots yet to be filled.
type command struct {
	args []string
	env  []string
}

type settingError struct{ key, cause, hint string }

func (e *settingError) Error() string { return e.cause }

func commandOf(c config.Agent) (command, error) {
	names := strings.Join(adapterNames(), ", ")
	i := slices.IndexFunc(presets, func(p preset) bool { return p.name == c.Adapter })
	switch {
	case i >= 0:
		parsed, err := parseCommand(cmp.Or(c.Command, presets[i].command))
		parsed.env = slices.Concat(presets[i].env, parsed.env)
		return parsed, err
	case c.Adapter != customAdapter:
		return command{}, &settingError{"agent.adapter", fmt.Sprintf("unknown adapter %q", c.Adapter), planning.Suggest(c.Adapter, adapterNames(), "use one of "+names)}
	case strings.TrimSpace(c.Command) == "":
		return command{}, &settingError{"agent.command", "no agent is set", "under [agent], set adapter to one of " + names + `; "cmd" also needs a command`}
	}
	return parseCommand(c.Command)
}

var (
	wholePromptSlot = regexp.MustCompile(`^(--?[\w-]+=)?\{prompt\}$`)
	quotedFileSlot  = strings.NewReplacer(`"`+promptFileSlot+`"`, `"$KELIX_PROMPT_FILE"`, `'`+promptFileSlot+`'`, `"$KELIX_PROMPT_FILE"`, promptFileSlot, `"$KELIX_PROMPT_FILE"`)
	errPastedPrompt = &settingError{
		"agent.command", promptSlot + " must be a whole argument of a plain command, since plan text is never pasted into a shell",
		"read the prompt from stdin, or from " + promptFileSlot,
	}
)

// parseCommand splits a plain command into words, so that no shell ever sees
// the prompt. A command with pipes or the like goes to sh as it is.
func parseCommand(line string) (command, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return command{}, &settingError{"agent.command", "[agent] command cannot be read: " + err.Error(), "write it as you would in a shell"}
	}
	parsed, plain := plainCommand(file)
	if !plain {
		if strings.Contains(line, promptSlot) {
			return command{}, errPastedPrompt
		}
		return command{args: []string{"/bin/sh", "-c", quotedFileSlot.Replace(line)}}, nil
	}
	for i, arg := range parsed.args {
		isScript := i > 0 && strings.HasSuffix(parsed.args[0], "sh") && parsed.args[i-1] == "-c"
		if strings.Contains(arg, promptSlot) && (i == 0 || isScript || !wholePromptSlot.MatchString(arg)) {
			return command{}, errPastedPrompt
		}
	}
	return parsed, nil
}

func plainCommand(file *syntax.File) (parsed command, plain bool) {
	if len(file.Stmts) != 1 {
		return command{}, false
	}
	stmt := file.Stmts[0]
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	if !isCall || len(stmt.Redirs) > 0 || stmt.Background || stmt.Negated || usesAgentVariable(call) {
		return command{}, false
	}
	env := &expand.Config{Env: expand.ListEnviron(os.Environ()...)}
	for _, assign := range call.Assigns {
		value, err := expand.Literal(env, assign.Value)
		if err != nil || assign.Name.Value == "PATH" {
			return command{}, false
		}
		parsed.env = append(parsed.env, assign.Name.Value+"="+value)
	}
	args, err := expand.Fields(env, call.Args...)
	parsed.args = args
	return parsed, err == nil && len(args) > 0 && args[0] != "exec"
}

// usesAgentVariable finds a variable that has its value only where the agent runs.
func usesAgentVariable(call *syntax.CallExpr) (uses bool) {
	syntax.Walk(call, func(node syntax.Node) bool {
		if variable, ok := node.(*syntax.ParamExp); ok && variable.Param != nil {
			uses = uses || variable.Param.Value == "PWD" || slices.Contains(contractVariables, variable.Param.Value)
		}
		return true
	})
	return uses
}

// expand fills the slots.
func (c command) expand(prompt, promptPath string) []string {
	// Linux takes no longer argument than 128 KiB.
	const longestArgument = 120_000
	if len(prompt) > longestArgument {
		prompt = "Your instructions are in the file " + promptPath + ". Read all of it, then do what it says."
	}
	fill := strings.NewReplacer(promptSlot, prompt, promptFileSlot, promptPath)
	args := make([]string, len(c.args))
	for i, arg := range c.args {
		args[i] = fill.Replace(arg)
	}
	return args
}
