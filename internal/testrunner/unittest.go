package testrunner

import (
	"io/fs"
	"slices"
	"strings"

	"kelix/internal/testresult"
	"kelix/loop/shell"
)

// unittest has its suites watched by python/kelix_unittest.py, from the moment that it is imported.
type unittest struct{}

func init() { register(unittest{}) }

func (unittest) name() string { return "unittest" }

func (unittest) isUsedBy(project fs.FS, calls []shell.Call) bool {
	return anyCall(calls, "-m", "unittest") || anyCall(calls, "manage.py", "test") || slices.ContainsFunc(calls, func(call shell.Call) bool {
		script := call.Words[0]
		if strings.Contains(script, "python") && len(call.Words) > 1 {
			script = call.Words[1]
		}
		return strings.HasSuffix(script, ".py") && strings.Contains(textOf(project, call.Path(script)), "unittest.main(")
	})
}

func (unittest) attach(s *session) { attachPython(s) }

func (r unittest) read(s *session) testresult.Report { return readPython(s, r.name()) }
