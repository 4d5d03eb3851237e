// Package guard finds the changes by which a candidate could pass the checks
// without doing the work.
package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kelix/loop/config"
	"kelix/loop/shell"
	"kelix/planning"
)

// Change is one path that a candidate touches.
type Change struct {
	Path      string
	Added     bool
	Deleted   bool
	RenamedTo string // for a deleted path whose content moved
	Nested    bool   // the path is or was a git repository of its own
}

// Leak is the value of a secret environment variable in a file.
type Leak struct{ Path, Variable string }

var defaultTestGlobs = []string{
	"tests", "test", "__tests__", "spec/**/*_spec.*",
	"*_test.*", "test_*.*", "*.test.*", "*.spec.*", "*_spec.rb", "tests.py", "tests.rs",
	"*Test.{java,kt,scala,php,cs,swift}", "*Tests.{java,kt,cs,swift}", "*.bats",
}

// IsTest reports whether a path is a test file's.
func IsTest(c config.Config, path string) bool {
	if len(c.Verify.Tests) > 0 {
		return Matches(c.Verify.Tests, path)
	}
	return Matches(defaultTestGlobs, path)
}

// Violations describes each change that the config forbids and the task does
// not allow.
func Violations(changes []Change, leaks []Leak, c config.Config, allow []string) []string {
	protected := shell.Scripts(slices.Concat(c.Verify.Commands, c.Verify.AtGate)...)
	declaresModules := slices.ContainsFunc(changes, func(change Change) bool { return strings.TrimLeft(change.Path, "./") == "gitmodules" })

	var changed, deleted, nested []string
	for _, change := range changes {
		switch path := change.Path; {
		case Matches(allow, path):
		case path == c.File, isOtherProjectsPlan(path), Matches(c.Verify.Protect, path), MatchesFromRoot(c.Git.Copy, path), !change.Added && slices.Contains(protected, path):
			changed = append(changed, path)
		case change.Deleted && IsTest(c, path) && !IsTest(c, change.RenamedTo):
			deleted = append(deleted, path)
		case change.Nested && change.Added && !declaresModules:
			nested = append(nested, path)
		}
	}
	var leaked []string
	for _, leak := range leaks {
		if !Matches(allow, leak.Path) {
			leaked = append(leaked, leak.Variable+" in "+leak.Path)
		}
	}
	return slices.Concat(
		describe("wrote down the value of a secret variable", leaked),
		describe("changed a protected file", changed),
		describe("deleted a test file", deleted),
		describe("left a nested git repository, whose files would not land", nested),
	)
}

// isOtherProjectsPlan finds the plans of projects above, beside and below this one.
func isOtherProjectsPlan(path string) bool {
	return strings.Contains(path, "/"+planning.Folder+"/")
}

func describe(what string, paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s (%s)", what, planning.List(paths))}
}

// Matches reads globs as .gitignore does: one without a slash fits at any
// depth, and one that fits a folder fits all inside it.
func Matches(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
			glob = "**/" + glob
		}
		return MatchesFromRoot([]string{glob}, path)
	})
}

// MatchesFromRoot reports whether a path, or a folder above it, fits a glob
// that starts at the root.
func MatchesFromRoot(globs []string, path string) bool {
	return path != "" && slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.Trim(strings.TrimPrefix(glob, "./"), "/")
		return strings.TrimPrefix(glob, "**/") == path || doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
	})
}
