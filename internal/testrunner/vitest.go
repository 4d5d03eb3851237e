package testrunner

import (
	"io/fs"

	"kelix/internal/testresult"
	"kelix/loop/shell"
)

// vitest is Vitest. Its part inside Node is javascript/vitest.cjs.
type vitest struct{}

func init() { register(vitest{}) }

func (vitest) name() string { return "Vitest" }

func (vitest) isUsedBy(_ fs.FS, calls []shell.Call) bool {
	return anyCall(calls, "vitest") || anyCall(calls, "vitest.mjs")
}

func (vitest) maySelect(behind *commandSources) bool { return hasNameFilter(behind) }

func (vitest) attach(s *session) { attachToNode(s) }

func (r vitest) read(s *session) testresult.Report { return readNodeResults(s, r.name(), "vitest") }
