package proof

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"kelix/internal/source"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/guard"
	"kelix/loop/ledger"
	"kelix/loop/risk"
	"kelix/planning"
)

// testSupport is what belongs to tests, beyond the files that guard knows as tests.
var testSupport = []string{
	"testdata", "__fixtures__", "__snapshots__", "__mocks__", "*.snap", "*.golden", "conftest.py", "spec/support", "spec/spec_helper.*",
	"{test,test-*,*-test}.{js,cjs,mjs,ts,cts,mts}", "test.py", "{jest,vitest}.setup.*", "setupTests.*",
}

// testData is what belongs to tests unless it is program code.
var testData = []string{"fixtures", "golden", "goldens", "snapshots", "expected", "test_data", "test-data", "*.expected", "*.approved.*"}

// IsTestFile reports whether a file is a test, or there for tests.
func IsTestFile(c config.Config, path string) bool {
	return guard.IsTest(c, path) || guard.Matches(testSupport, path) || guard.Matches(testData, path) && !source.IsCode(path, "")
}

// file is one changed file. Only code and tests have their texts.
type file struct {
	source.File
	isAdded, isDeleted bool
}

// changedFiles is a change, sorted by what each file is. A source file that holds tests may be both.
type changedFiles struct {
	ledger.Changes
	code, tests, others []file
	// inline has, for each source file whose own tests change, the texts with the other side's tests.
	inline map[string]source.File
	edits  risk.TestEdits
}

func readChange(repo Repository, c config.Config, work ledger.Changes) (changedFiles, error) {
	files := changedFiles{Changes: work, inline: map[string]source.File{}}
	changes, err := repo.Changes(work.Base, work.Tree)
	if err != nil {
		return files, err
	}
	for _, change := range changes {
		if !strings.Contains("/"+change.Path, "/"+planning.Folder+"/") {
			f, err := readFile(repo, work, change)
			if err != nil {
				return files, err
			}
			files.add(c, f)
		}
	}
	if err := files.findExpectedValues(repo, c); err != nil {
		return files, err
	}
	var tests []risk.File
	for _, f := range files.tests {
		tests = append(tests, risk.File{Path: f.Path, Before: f.Before, After: f.After, IsTest: IsTestFile(c, f.Path)})
	}
	files.edits = risk.EditsOfTests(tests)
	return files, nil
}

// manifests are read by tools, whatever file names them.
var manifests = []string{"package.json", "go.mod", "go.sum", "pom.xml", "*.toml", "*.lock", "*-lock.*", "*.cfg", "*.ini", "Makefile"}

// findExpectedValues counts among the tests an edited file of data that tests name, and no other code does.
func (files *changedFiles) findExpectedValues(repo Repository, c config.Config) error {
	const mostSearches = 20
	data := where(files.others, func(f file) bool {
		return len(files.code) > 0 && !f.isAdded && !risk.DocsOnly([]string{f.Path}) && !guard.Matches(manifests, f.Path)
	})
	for _, f := range data[:min(len(data), mostSearches)] {
		users, err := repo.Mentioning(files.Base, []string{path.Base(f.Path)})
		if err != nil {
			return err
		}
		users = where(users, func(user string) bool { return source.IsCode(user, "") })
		if len(users) > 0 && !slices.ContainsFunc(users, func(user string) bool { return !IsTestFile(c, user) }) {
			files.tests, files.others = append(files.tests, f), where(files.others, func(other file) bool { return other.Path != f.Path })
		}
	}
	return nil
}

func readFile(repo Repository, work ledger.Changes, change guard.Change) (f file, err error) {
	const largest = 1 << 20 // more is generated, or data
	f = file{File: source.File{Path: change.Path}, isAdded: change.Added, isDeleted: change.Deleted}
	for treeish, text := range map[string]*string{work.Base: &f.Before, work.Tree: &f.After} {
		if *text, _, err = repo.File(treeish, change.Path); err != nil && !fault.Is(err, fault.Owner) {
			return f, err
		}
	}
	if max(len(f.Before), len(f.After)) > largest {
		f.Before, f.After = "", ""
	}
	return f, nil
}

func (files *changedFiles) add(c config.Config, f file) {
	switch {
	case IsTestFile(c, f.Path):
		files.tests = append(files.tests, f)
		return
	case !source.IsCode(f.Path, f.After+f.Before):
		f.Before, f.After = "", ""
		files.others = append(files.others, f)
		return
	}
	swapped := source.File{Path: f.Path, Before: source.WithTestsOf(f.Path, f.Before, f.After), After: source.WithTestsOf(f.Path, f.After, f.Before)}
	if !source.SameTests(source.File{Path: f.Path, Before: swapped.After, After: f.After}) {
		files.inline[f.Path] = swapped
		files.tests = append(files.tests, file{source.File{Path: f.Path, Before: swapped.After, After: f.After}, f.isAdded, f.isDeleted})
		if source.SameCode(source.File{Path: f.Path, Before: source.WithTestsOf(f.Path, f.Before, ""), After: source.WithTestsOf(f.Path, f.After, "")}) {
			return
		}
	}
	files.code = append(files.code, f)
}

func pathsOf(files []file) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths
}

func (files changedFiles) sourcePaths() []string { return pathsOf(files.code) }

func (files changedFiles) isEmpty() bool {
	return len(files.code)+len(files.tests)+len(files.others) == 0
}

func (files changedFiles) writesTests() bool {
	return slices.ContainsFunc(files.tests, func(f file) bool { return !f.isDeleted })
}

func (files changedFiles) changesTestFile(path string) bool {
	return slices.ContainsFunc(files.tests, func(f file) bool { return f.Path == path })
}

func (files changedFiles) canAllBeMutated() bool {
	return len(files.code) > 0 && !slices.ContainsFunc(files.code, func(f file) bool { return !source.CanMutate(f.File) })
}

// isDocsOnly reports whether no check of the project's is likely to see the change.
func (files changedFiles) isDocsOnly() bool {
	return len(files.code)+len(files.tests) == 0 && risk.DocsOnly(pathsOf(files.others))
}

// isCommentsOnly reports whether the program does what it did, so that a test could tell only by reading its text.
func (files changedFiles) isCommentsOnly() bool {
	isCode := func(f file) bool { return f.isAdded || f.isDeleted || f.Before == f.After || !source.SameCode(f.File) }
	isFixtureOrDoc := func(f file) bool { return f.isAdded || risk.DocsOnly([]string{f.Path}) }
	return len(files.code) > 0 && !slices.ContainsFunc(files.code, isCode) && len(where(files.others, isFixtureOrDoc)) == len(files.others)
}

// oldCodeWithNewTests returns that tree. Beside a change to code, a new file of
// data counts as a fixture, or a test that only reads it would prove any code.
func (files changedFiles) oldCodeWithNewTests(repo Repository) (string, error) {
	tree, err := files.swapTests(repo, files.Base, files.Tree, func(f source.File) string { return f.Before })
	if err != nil || len(files.code) == 0 || !files.writesTests() {
		return tree, err
	}
	return repo.Overlay(tree, files.Tree, pathsOf(where(files.others, func(f file) bool { return f.isAdded })))
}

// newCodeWithOldTests returns that tree.
func (files changedFiles) newCodeWithOldTests(repo Repository) (string, error) {
	return files.swapTests(repo, files.Tree, files.Base, func(f source.File) string { return f.After })
}

func (files changedFiles) swapTests(repo Repository, code, tests string, side func(source.File) string) (string, error) {
	var paths []string
	texts := map[string]string{}
	for _, f := range files.tests {
		if swapped, isInline := files.inline[f.Path]; !isInline {
			paths = append(paths, f.Path)
		} else if !f.isAdded && !f.isDeleted {
			texts[f.Path] = side(swapped)
		}
	}
	tree, err := repo.Overlay(code, tests, paths)
	if err != nil {
		return "", err
	}
	return WithFiles(repo, tree, texts)
}

// WithFiles returns a tree in which some files have other texts.
func WithFiles(repo Repository, tree string, texts map[string]string) (string, error) {
	if len(texts) == 0 {
		return tree, nil
	}
	writer, ok := repo.(interface {
		WithFiles(treeish string, texts map[string]string) (string, error)
	})
	if !ok { // it is beyond the project's ports
		return "", errors.New("proof needs a repository with the method WithFiles")
	}
	return writer.WithFiles(tree, texts)
}

// titlesIn returns the names of the tests in a file's text.
func titlesIn(path, text string) []string {
	return slices.Sorted(maps.Keys(risk.EditsOfTests([]risk.File{{Path: path, After: text, IsTest: true}}).Written))
}

// newTestLines returns the lines that the change adds to a test file, or with "" to any.
func (files changedFiles) newTestLines(path string) string {
	return addedLines(where(files.tests, func(f file) bool { return path == "" || f.Path == path }))
}

func addedLines(files []file) string {
	var added strings.Builder
	for _, f := range files {
		had := map[string]bool{}
		for line := range strings.Lines(f.Before) {
			had[line] = true
		}
		for line := range strings.Lines(f.After) {
			if !had[line] {
				added.WriteString(strings.TrimRight(line, "\r\n") + "\n")
			}
		}
	}
	return added.String()
}

// Classify returns the paths of a change's source and tests, and whether the rest is documents at most. It runs nothing.
func Classify(repo Repository, c config.Config, work ledger.Changes) (code, tests []string, isDocsOnly bool, err error) {
	files, err := readChange(repo, c, work)
	return pathsOf(files.code), pathsOf(files.tests), files.isEmpty() || files.isDocsOnly(), err
}
