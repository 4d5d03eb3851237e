package testrunner

import (
	"io/fs"
	"slices"

	"kelix/internal/testresult"
	"kelix/loop/shell"
)

// pytest gets a plugin, python/kelix_pytest.py, as it is imported.
type pytest struct{}

func init() { register(pytest{}) }

func (pytest) name() string { return "pytest" }

func (pytest) isUsedBy(_ fs.FS, calls []shell.Call) bool {
	calls = slices.DeleteFunc(slices.Clone(calls), func(call shell.Call) bool { return slices.Contains(call.Words, "install") })
	return anyCall(calls, "pytest") || anyCall(calls, "py.test")
}

func (pytest) attach(s *session) { attachPython(s) }

func (r pytest) read(s *session) testresult.Report { return readPython(s, r.name()) }
