package testrunner

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"kelix/internal/testresult"
	"kelix/loop/shell"
)

// nodeTest is the runner that comes with Node. Its part inside Node is javascript/nodetest.cjs.
type nodeTest struct{}

func init() { register(nodeTest{}) }

func (nodeTest) name() string { return "node:test" }

func (nodeTest) isUsedBy(project fs.FS, calls []shell.Call) bool {
	return anyCall(calls, "node", "--test") || anyCall(calls, "tsx", "--test") || slices.ContainsFunc(calls, func(call shell.Call) bool {
		return path.Base(call.Words[0]) == "node" && slices.ContainsFunc(call.Words[1:], func(word string) bool {
			return isQuotedIn(textOf(project, call.Path(word)), "node:test")
		})
	})
}

func (nodeTest) maySelect(behind *commandSources) bool {
	return strings.Contains(behind.text+os.Getenv(nodeOptionsVariable), "--test-name-pattern")
}

func (nodeTest) attach(s *session) { attachToNode(s) }

func (r nodeTest) read(s *session) testresult.Report { return readNodeResults(s, r.name(), "nodetest") }
