// Package testresult says what came of each test that a command ran, whatever its runner.
package testresult

import "slices"

// Outcome is how a test ended.
type Outcome string

// The outcomes. The three failures differ in what they say of the code.
const (
	Passed  Outcome = "passed"
	Skipped Outcome = "skipped" // also one that is marked as to do, or as expected to fail
	Failed  Outcome = "failed"  // an assertion was not met
	Crashed Outcome = "crashed" // by any other exception, a panic or a time limit
	Missing Outcome = "missing" // the code did not compile or load, or lacks a name that the test uses
)

// IsFailure reports whether the outcome is one of the three failures.
func (o Outcome) IsFailure() bool { return o == Failed || o == Crashed || o == Missing }

// Test is the result of one test.
type Test struct {
	Runner string `json:"runner,omitempty"` // "" where a whole command stands for one test
	// Name is for people. It is unique in a project, and the same in every run and every worktree.
	Name string `json:"name"`
	// Title is what the test's source calls it: its function's name, or the text given to it() or test().
	Title string `json:"title,omitempty"`
	// Case is the end of Name that tells a subtest or a set of parameters from the others of its Title.
	Case string `json:"case,omitempty"`
	// File holds its source. It is a path from the command's folder, or "" if that is not known.
	File string `json:"file,omitempty"`
	// Selector is whatever else its runner needs to run it alone.
	Selector string  `json:"selector,omitempty"`
	Outcome  Outcome `json:"outcome"`
	Output   string  `json:"output,omitempty"` // of a failure: its message and place, in a few KB at most
}

// Unloaded is a file, package or crate whose tests did not run, since it did not compile or load.
type Unloaded struct {
	Name   string `json:"name"`
	Output string `json:"output,omitempty"`
}

// Report is what the runners under one command have told.
type Report struct {
	Runners  []string   `json:"runners,omitempty"` // that were started
	Tests    []Test     `json:"tests,omitempty"`
	Unloaded []Unloaded `json:"unloaded,omitempty"`
	// Selects is set if the command itself asks a runner for tests by name.
	Selects bool `json:"selects,omitempty"`
	// SelectsNone is set if one such call of a runner ran no test, or skipped them all, and no other call ran any.
	SelectsNone bool `json:"selects_none,omitempty"`
	// HasRun is set if a call of a runner ran a test, or may have.
	HasRun bool `json:"has_run,omitempty"`
}

// Add takes in another runner's report, or that of another call of the same one.
func (r *Report) Add(other Report) {
	for _, runner := range other.Runners {
		if !slices.Contains(r.Runners, runner) {
			r.Runners = append(r.Runners, runner)
		}
	}
	r.Tests, r.Unloaded = append(r.Tests, other.Tests...), append(r.Unloaded, other.Unloaded...)
	r.Selects, r.HasRun = r.Selects || other.Selects, r.HasRun || other.HasRun
	r.SelectsNone = (r.SelectsNone || other.SelectsNone) && !r.HasRun
}

// Rewrite passes every text that a test may have written through a function. The report may be nil.
func (r *Report) Rewrite(rewrite func(string) string) {
	if r == nil {
		return
	}
	for i := range r.Tests {
		test := &r.Tests[i]
		test.Name, test.Title, test.Case, test.Output = rewrite(test.Name), rewrite(test.Title), rewrite(test.Case), rewrite(test.Output)
	}
	for i := range r.Unloaded {
		r.Unloaded[i].Output = rewrite(r.Unloaded[i].Output)
	}
}

// Request asks for the results of a command's tests. Unless it is a Trial, the
// command does and prints what it would have done without.
type Request struct {
	// SelectionOnly wants no more than SelectsNone. A command that does not
	// look as if it asks for tests by name is left alone.
	SelectionOnly bool
	// JUnit has globs of the XML files that the command writes.
	JUnit []string
	// Trial is for a run whose results alone count. It goes on after a failure, takes no
	// result from a cache, and neither records snapshots nor installs what it builds.
	Trial bool
	// Only lists tests of an earlier report, for a trial that needs no others. More may run, never fewer.
	Only []Test
	// OnlyFiles adds to them all the tests in some files.
	OnlyFiles []string
}
