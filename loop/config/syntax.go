package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"kelix/markdown"
	"kelix/planning"
)

// syntaxProblem names what an editor does not show, where the library would
// quote a byte of it.
func (c Config) syntaxProblem(err error) planning.Problem {
	if problem := planning.Unreadable(c.File, c.Source); problem != nil {
		return *problem
	}
	for _, problem := range planning.Garbled(c.File, c.Source) {
		problem.Warning = false
		return problem
	}
	problem := planning.Problem{File: c.File, Cause: err.Error(), Hint: `write TOML: text in straight quotes, lists in brackets, as in commands = ["make test"]`}
	syntax, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return problem
	}
	problem.Line, problem.Cause = syntax.Position.Line, syntax.Message
	lines := strings.Split(strings.TrimPrefix(c.Source, "\ufeff"), "\n")
	for _, r := range strings.TrimSuffix(lines[min(max(problem.Line, 1), len(lines))-1], "\r") {
		switch {
		case r == '\r':
			problem.Cause, problem.Hint = "a line ends in CR alone, which TOML does not allow", "save the file with LF or CRLF line endings"
		case r != ' ' && r != '\t' && markdown.IsSpace(r):
			problem.Cause += fmt.Sprintf("; the line holds %U, a special space or an invisible mark", r)
			problem.Hint = "type the line again with plain spaces"
		case strings.ContainsRune("“”„‘’«»＂", r):
			problem.Cause += fmt.Sprintf("; the line holds the curly quote %c", r)
		default:
			continue
		}
		break
	}
	return problem
}
