package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"kelix/adapters/proc"
	"kelix/loop/config"
	"kelix/markdown/lazy"
	"kelix/planning"
)

const (
	promptPlaceholder     = "{prompt}"
	promptFilePlaceholder = "{prompt_file}"
	modelPlaceholder      = "{model}"
)

// command is an agent's command line, with its placeholders yet to be filled.
type command struct {
	args    []string
	env     []string
	wrap    []string
	inShell bool
}

type settingError struct{ field, cause, hint string }

func (e *settingError) Error() string { return e.cause }

func commandOf(a config.Agent) (command, error) {
	names := strings.Join(adapterNames(), ", ")
	p, known := presetOf(a.Adapter)
	line := cmp.Or(strings.TrimSpace(a.Command), p.command)
	switch {
	case !known:
		return command{}, &settingError{"adapter", fmt.Sprintf("unknown adapter %q", a.Adapter), planning.Suggest(a.Adapter, adapterNames(), "use one of "+names)}
	case line == "":
		return command{}, &settingError{"command", "no agent is set", "under [agent], set adapter to one of " + names + `; "cmd" also needs a command`}
	case a.Model != "" && p.modelFlag == "" && p.name != customAdapter:
		return command{}, &settingError{"model", p.name + " has no flag for a model", "remove model, and use args if it has another setting"}
	case strings.Contains(strings.Join(a.Args, " "), promptPlaceholder):
		return command{}, &settingError{"args", errPromptInsideArgument.cause, errPromptInsideArgument.hint}
	case strings.Contains(strings.Join(a.Wrap, " "), promptPlaceholder):
		return command{}, &settingError{"wrap", errPromptInsideArgument.cause, errPromptInsideArgument.hint}
	}
	c, err := parseCommand(line)
	if err == nil && c.inShell && len(a.Args) > 0 {
		err = &settingError{"args", "args cannot be added to a command that needs a shell", "write them into the command"}
	}
	if err == nil && a.Model != "" && p.modelFlag != "" && !strings.Contains(line, modelPlaceholder) {
		if c.inShell {
			return command{}, &settingError{"model", "model cannot be added to a command that needs a shell", "write " + p.modelFlag + " " + modelPlaceholder + " into the command"}
		}
		c.add(p.modelFlag, modelPlaceholder)
	}
	c.add(expandVariables(a.Args)...)
	c.env, c.wrap = slices.Concat(p.env, c.env), expandVariables(a.Wrap)
	return c, err
}

// add puts arguments before a final one that stands for the prompt.
func (c *command) add(args ...string) {
	at := len(c.args)
	if at == 0 || c.inShell {
		return
	}
	if at > 1 && slices.Contains([]string{"-", "-x"}, c.args[at-1]) {
		at--
	}
	c.args = slices.Insert(c.args, at, args...)
}

// hasLowerCap reports whether the owner has given a flag a lower amount already.
func (c command) hasLowerCap(flag string, amount float64) bool {
	_, rest, _ := strings.Cut(strings.Join(c.args, " "), flag)
	var given float64
	_, err := fmt.Sscan(strings.TrimPrefix(rest, "="), &given)
	return err == nil && given <= amount
}

var variable = lazy.Regexp(`\$\{(\w+)\}`)

// expandVariables knows only ${NAME}, so that any other dollar stays one.
func expandVariables(args []string) []string {
	expanded := make([]string, len(args))
	for i, arg := range args {
		expanded[i] = variable().ReplaceAllStringFunc(strings.ReplaceAll(arg, "${PWD}", "{worktree}"), func(name string) string {
			return expand.ListEnviron(proc.JobEnvironment()...).Get(strings.Trim(name, "${}")).Str
		})
	}
	return expanded
}

// programs returns the wrap's program, if there is one, then the agent's.
func (c command) programs() []string {
	return append(slices.Clone(c.wrap[:min(1, len(c.wrap))]), c.args[0])
}

func (c command) hasPromptPlaceholder() bool {
	return slices.ContainsFunc(c.args, func(arg string) bool {
		return strings.Contains(arg, promptPlaceholder) || strings.Contains(arg, promptFilePlaceholder)
	})
}

var (
	wholePromptArgument     = lazy.Regexp(`^(--?[\w-]+=)?\{prompt\}$`)
	promptFileToVariable    = strings.NewReplacer(`"`+promptFilePlaceholder+`"`, `"$KELIX_PROMPT_FILE"`, `'`+promptFilePlaceholder+`'`, `"$KELIX_PROMPT_FILE"`, promptFilePlaceholder, `"$KELIX_PROMPT_FILE"`, modelPlaceholder, `"$KELIX_MODEL"`)
	errPromptInsideArgument = &settingError{
		"command", promptPlaceholder + " must be a whole argument of a plain command, since plan text is never pasted into a shell",
		"read the prompt from stdin, or from " + promptFilePlaceholder,
	}
)

// parseCommand splits a plain command into words, so that no shell ever sees
// the prompt. A command with pipes or the like goes to sh as it is.
func parseCommand(line string) (command, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return command{}, &settingError{"command", "[agent] command cannot be read: " + err.Error(), "write it as you would in a shell"}
	}
	parsed, plain := plainCommand(file)
	if !plain {
		if strings.Contains(line, promptPlaceholder) {
			return command{}, errPromptInsideArgument
		}
		return command{args: []string{"/bin/sh", "-c", promptFileToVariable.Replace(line)}, inShell: true}, nil
	}
	for i, arg := range parsed.args {
		isScript := i > 0 && strings.HasSuffix(parsed.args[0], "sh") && parsed.args[i-1] == "-c"
		if strings.Contains(arg, promptPlaceholder) && (i == 0 || isScript || !wholePromptArgument().MatchString(arg)) {
			return command{}, errPromptInsideArgument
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
	env := &expand.Config{Env: expand.ListEnviron(proc.JobEnvironment()...)}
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
			uses = uses || variable.Param.Value == "PWD" || slices.Contains(agentVariables, variable.Param.Value)
		}
		return true
	})
	return uses
}

// placeholders are what a command line may have in braces.
type placeholders struct{ prompt, promptFile, model, worktree, objects string }

// expand returns the whole command line, with its placeholders filled.
func (c command) expand(s placeholders) []string {
	// Linux takes no longer argument than 128 KiB.
	const longestArgument = 120_000
	if len(s.prompt) > longestArgument {
		s.prompt = "Your instructions are in the file " + s.promptFile + ". Read all of it, then do what it says."
	}
	fill := strings.NewReplacer(promptPlaceholder, s.prompt, promptFilePlaceholder, s.promptFile, modelPlaceholder, s.model, "{worktree}", s.worktree, "{objects}", s.objects)
	args := slices.Concat(c.wrap, c.args)
	for i, arg := range args {
		args[i] = fill.Replace(arg)
	}
	return args
}
