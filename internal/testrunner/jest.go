package testrunner

import (
	"io/fs"

	"kelix/internal/testresult"
	"kelix/loop/shell"
)

// jest is Jest, also inside a script such as react-scripts. Its part inside Node is javascript/jest.cjs.
type jest struct{}

func init() { register(jest{}) }

func (jest) name() string { return "Jest" }

func (jest) isUsedBy(_ fs.FS, calls []shell.Call) bool {
	return anyCall(calls, "jest") || anyCall(calls, "jest.js") || anyCall(calls, "react-scripts", "test")
}

func (jest) maySelect(behind *commandSources) bool { return hasNameFilter(behind) }

func (jest) attach(s *session) { attachToNode(s) }

func (r jest) read(s *session) testresult.Report { return readNodeResults(s, r.name(), "jest") }
