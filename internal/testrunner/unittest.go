package testrunner

import (
	"io/fs"
	"path"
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

func (r unittest) maySelect(behind *commandSources) bool {
	return slices.ContainsFunc(behind.calls, func(call shell.Call) bool {
		start := slices.IndexFunc(call.Words, func(word string) bool { return word == "unittest" || strings.HasSuffix(word, ".py") })
		if start < 0 || !r.isUsedBy(behind.project, []shell.Call{call}) {
			return false
		}
		args := call.Words[start+1:]
		if path.Base(call.Words[start]) == "manage.py" {
			args = args[slices.Index(args, "test")+1:]
		}
		// A name that is no module of the project is that of a class or a test.
		return behind.mentions(keywordFlag()) || !slices.Contains(args, "discover") && slices.ContainsFunc(args, func(arg string) bool {
			module := strings.ReplaceAll(arg, ".", "/")
			return !strings.HasPrefix(arg, "-") && !slices.ContainsFunc([]string{arg, module, module + ".py"}, func(name string) bool {
				_, err := fs.Stat(behind.project, call.Path(name))
				return err == nil
			})
		})
	})
}

func (unittest) attach(s *session) { attachPython(s) }

func (r unittest) read(s *session) testresult.Report { return readPython(s, r.name()) }
