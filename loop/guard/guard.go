// Package guard finds the changes by which a candidate could pass the checks
// without doing the work.
package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/internal/junk"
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
	// These are true only if they were not so before.
	Huge     bool // it is larger than branch.LargestFile
	Unmerged bool // it has conflict markers
	LinksOut bool // it is a link that leaves the repository

	AddedBytes int // the size of a new file that is not a huge one, nor an old one that has moved
}

// mostAdded is as much as all of a candidate's new files may hold.
const mostAdded = 2 * branch.LargestFile

// Leak is a secret in a file: the value of an environment variable, or part of a file that [git] copy names.
type Leak struct {
	Path, Variable string
	CopyOf         string // that file, in place of a variable
}

var defaultTestGlobs = []string{
	"tests", "test", "__tests__", "spec/**/*_spec.*",
	"*_test.*", "test_*.*", "*.test.*", "*.spec.*", "*_spec.rb", "tests.py", "tests.rs",
	"*Test.{java,kt,scala,php,cs,swift}", "*Tests.{java,kt,cs,swift}", "*.bats",
}

// savedTestOutput only looks like tests by its name.
var savedTestOutput = []string{"*.{txt,out}"}

// IsTest reports whether a path is a test file's.
func IsTest(c config.Config, path string) bool {
	if len(c.Verify.Tests) > 0 {
		return Matches(c.Verify.Tests, path)
	}
	return Matches(defaultTestGlobs, path) && !junk.Is(path) && !MatchesFromRoot(savedTestOutput, path)
}

// Violations describes each change that the config forbids and the task does
// not allow.
func Violations(changes []Change, leaks []Leak, c config.Config, allow []string) []string {
	protected := shell.Scripts(slices.Concat(c.Verify.Commands, c.Verify.AtGate)...)
	declaresModules := slices.ContainsFunc(changes, func(change Change) bool { return strings.TrimLeft(change.Path, "./") == "gitmodules" })

	var changed, deleted, nested, huge, unmerged, links []string
	for _, change := range changes {
		switch path := change.Path; {
		case Matches(allow, path):
		case path == c.File, isOtherProjectsPlan(path), Matches(c.Verify.Protect, path), MatchesFromRoot(c.Git.Copy, path), !change.Added && slices.Contains(protected, path):
			changed = append(changed, path)
		case change.Deleted && IsTest(c, path) && !IsTest(c, change.RenamedTo):
			deleted = append(deleted, path)
		case change.Nested && change.Added && !declaresModules:
			nested = append(nested, path)
		case change.Huge:
			huge = append(huge, path)
		case change.Unmerged:
			unmerged = append(unmerged, path)
		case change.LinksOut:
			links = append(links, path)
		}
	}
	var leaked, copied []string
	for _, leak := range leaks {
		switch {
		case Matches(allow, leak.Path):
		case leak.CopyOf != "":
			copied = append(copied, leak.CopyOf+" to "+leak.Path)
		default:
			leaked = append(leaked, leak.Variable+" in "+leak.Path)
		}
	}
	return slices.Concat(
		describe("wrote down the value of a secret variable", leaked),
		describe("copied a secret from a file that must stay out of git", copied),
		describe("changed a protected file", changed),
		describe("deleted a test file", deleted),
		describe("left a nested git repository, whose files would not land", nested),
		describe(fmt.Sprintf("left a file of more than %d MiB", branch.LargestFile>>20), huge),
		describe(fmt.Sprintf("left new files of more than %d MiB in all", mostAdded>>20), bulk(changes, allow)),
		describe("left conflict markers", unmerged),
		describe("left a link that leads out of the repository", links),
	)
}

// bulk returns the new files, the largest first, if they are too much together.
func bulk(changes []Change, allow []string) (paths []string) {
	added, total := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.AddedBytes == 0 || Matches(allow, c.Path) }), 0
	slices.SortStableFunc(added, func(a, b Change) int { return b.AddedBytes - a.AddedBytes })
	for _, change := range added {
		paths, total = append(paths, change.Path), total+change.AddedBytes
	}
	if total <= mostAdded {
		return nil
	}
	return paths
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
