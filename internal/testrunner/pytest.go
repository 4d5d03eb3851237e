package testrunner

import (
	"io/fs"
	"slices"
	"strings"

	"kelix/internal/testresult"
	"kelix/loop/shell"
	"kelix/markdown/lazy"
)

// pytest gets a plugin, python/kelix_pytest.py, as it is imported.
type pytest struct{}

func init() { register(pytest{}) }

func (pytest) name() string { return "pytest" }

func (pytest) isUsedBy(_ fs.FS, calls []shell.Call) bool {
	calls = slices.DeleteFunc(slices.Clone(calls), func(call shell.Call) bool { return slices.Contains(call.Words, "install") })
	return anyCall(calls, "pytest") || anyCall(calls, "py.test")
}

var (
	pytestName = lazy.Regexp(`(?i)py\.?test|\b(?:tox|nox|hatch|pdm|poe|pipenv)\b`)
	nodeID     = lazy.Regexp(`[\w})"']::[\w$"'{]`)
)

func (pytest) maySelect(behind *commandSources) bool {
	return strings.Contains(behind.text, ".py::") || behind.mentions(pytestName()) && (behind.mentions(keywordFlag()) || behind.mentions(nodeID()))
}

func (pytest) attach(s *session) { attachPython(s) }

func (r pytest) read(s *session) testresult.Report { return readPython(s, r.name()) }
