// Package shell reads shell commands without running them.
package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"kelix/markdown/lazy"
)

var (
	wrappers = []string{"env", "exec", "command", "time", "timeout", "nice", "nohup", "xvfb-run", "npx"}
	// Each of these starts the command after "run" or "exec".
	launchers   = []string{"uv", "poetry", "pipenv", "pdm", "bundle", "pnpm", "yarn"}
	shells      = lazy.Regexp(`^(ba|da|z|k|a)?sh$`)
	interpreter = lazy.Regexp(`^(\.|source|python[\d.]*|node|tsx|ts-node|ruby|perl|php|lua|Rscript|pwsh|fish)$`)
	// A wrapper's own arguments are flags, assignments and numbers.
	wrapperArgument = lazy.Regexp(`^(-.*|\w+=.*|[\d.]+[smh]?)$`)
)

// Call is one program that a command starts.
type Call struct {
	Dir      string   // from the starting folder; absolute if outside it or not known
	Wrappers []string // the programs that it is started through, such as env or uv
	Words    []string // the program and its arguments
}

// Calls returns what the commands start, also in subshells and under "sh -c".
func Calls(commands ...string) []Call {
	var found []Call
	for _, command := range commands {
		found = append(found, callsIn(command, ".")...)
	}
	return found
}

// Path returns the file that an argument names, in the same terms as Dir.
func (c Call) Path(argument string) string { return resolvePath(c.Dir, argument) }

// Scripts returns the files that the commands run, as paths from the folder
// that they start in. Absolute ones are left out.
func Scripts(commands ...string) []string {
	var found []string
	for _, call := range Calls(commands...) {
		if len(call.Words) == 0 {
			continue
		}
		if program := call.Words[0]; strings.Contains(program, "/") || strings.HasSuffix(program, ".py") {
			found = append(found, call.Path(program))
		}
		if script, _ := scriptOrCommand(call.Words); script != "" {
			found = append(found, call.Path(script))
		}
	}
	return slices.DeleteFunc(found, func(script string) bool { return script == "." || filepath.IsAbs(script) })
}

func callsIn(command, dir string) []Call {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil // sh will say what is wrong with it
	}
	return callsUnder(file, dir)
}

func callsUnder(root syntax.Node, dir string) []Call {
	var found []Call
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell:
			if node != root { // its cd ends with it
				found = append(found, callsUnder(node, dir)...)
				return false
			}
		case *syntax.Stmt:
			if call, ok := node.Cmd.(*syntax.CallExpr); ok && len(node.Redirs) > 0 && node.Redirs[0].Op == syntax.RdrIn && len(call.Args) == 1 {
				found = append(found, Call{Dir: dir, Words: []string{literal(call.Args[0].Parts), literal(node.Redirs[0].Word.Parts)}})
			}
		case *syntax.CallExpr:
			words := make([]string, len(node.Args))
			for i, word := range node.Args {
				words[i] = literal(word.Parts)
			}
			if len(words) == 2 && words[0] == "cd" {
				dir = resolvePath(dir, words[1])
				break
			}
			call := withoutWrappers(Call{Dir: dir, Words: words})
			found = append(found, call)
			if _, command := scriptOrCommand(call.Words); command != "" {
				found = append(found, callsIn(command, dir)...)
			}
		}
		return true
	})
	return found
}

func withoutWrappers(call Call) Call {
	words := call.Words
	switch {
	case len(words) > 1 && slices.Contains(wrappers, path.Base(words[0])):
		words = words[1:]
	case len(words) > 2 && slices.Contains(launchers, words[0]) && (words[1] == "run" || words[1] == "exec"):
		words = words[2:]
	default:
		return call
	}
	for len(words) > 0 && wrapperArgument().MatchString(words[0]) {
		words = words[1:]
	}
	return withoutWrappers(Call{Dir: call.Dir, Wrappers: append(call.Wrappers, call.Words[0]), Words: words})
}

// scriptOrCommand returns what a shell or interpreter is given to run: a script, or
// the text of a shell command.
func scriptOrCommand(words []string) (script, command string) {
	if len(words) == 0 {
		return "", ""
	}
	program := path.Base(words[0])
	isShell := shells().MatchString(program)
	if !isShell && !interpreter().MatchString(program) {
		return "", ""
	}
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case !strings.HasPrefix(word, "-"):
			return word, ""
		case isShell && strings.HasSuffix(word, "o"), !isShell && slices.Contains([]string{"-W", "-X", "-r", "-I", "--import"}, word):
			i++ // the flag's value
		case isShell && !strings.HasPrefix(word, "--") && strings.Contains(word, "c") && i+1 < len(words):
			return "", words[i+1]
		case !isShell && slices.Contains([]string{"-m", "-c", "-e", "--test", "--check"}, word):
			return "", ""
		}
	}
	return "", ""
}

// unknownWord stands for what only a running shell could expand.
const unknownWord = "/\x00"

func resolvePath(dir, name string) string {
	if path.IsAbs(name) || strings.HasPrefix(name, "~") || strings.Contains(name, unknownWord) {
		return "/"
	}
	return path.Join(dir, name)
}

func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\ `, " "))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		case *syntax.ParamExp:
			if part.Param != nil && part.Param.Value == "PWD" {
				text.WriteString(".")
				continue
			}
			text.WriteString(unknownWord)
		default:
			text.WriteString(unknownWord)
		}
	}
	return text.String()
}
