// Package proof finds out whether a candidate's tests show its change.
package proof

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/guard"
	"kelix/loop/internal/check"
	"kelix/loop/internal/outcome"
	"kelix/loop/ledger"
	"kelix/loop/risk"
	"kelix/planning"
)

// IsTestFirst reports whether a task is to be done test-first. Only the owner can turn that off.
func IsTestFirst(c config.Config, task *planning.TaskStatus) bool {
	if own := task.TDD; own != nil && (*own || !task.Unapproved) {
		return *own
	}
	return c.Verify.TDD
}

// Prover tries a change's tests on the code without it.
type Prover struct {
	Repo interface {
		Changes(from, to string) ([]guard.Change, error)
		Overlay(treeish, other string, paths []string) (tree string, err error)
		Draft(tree, message string, parents ...string) (string, error)
	}
	Checker interface {
		Run(ctx context.Context, c config.Config, subject, commit string, commands []string) (check.Result, error)
		Blame(ctx context.Context, c config.Config, failed *check.Command, base string) error
	}
	Report func(event.Event)
}

// Prove returns a failure unless the work's tests fail without the rest of it.
func (p Prover) Prove(ctx context.Context, c config.Config, task *planning.TaskStatus, work ledger.Changes) error {
	changes, err := p.Repo.Changes(work.Base, work.Tree)
	isAskedFor := task.TDD != nil && *task.TDD
	if err != nil || len(changes) == 0 || !isAskedFor && risk.DocsOnly(Paths(changes)) {
		return err // there is nothing to prove
	}
	tests := slices.DeleteFunc(changes, func(change guard.Change) bool { return !guard.IsTest(c, change.Path) })
	if !slices.ContainsFunc(tests, func(change guard.Change) bool { return !change.Deleted }) {
		return &outcome.Failure{Reason: "the task is test-first, but the change has no test: it adds or changes no test file"}
	}
	p.Report(event.StepStarted{Step: event.Proof})
	tree, err := p.Repo.Overlay(work.Base, work.Tree, Paths(tests))
	if err != nil {
		return err
	}
	testsAlone, err := p.Repo.Draft(tree, "the tests alone\n", work.Base)
	if err != nil {
		return err
	}
	for _, command := range slices.Concat(c.Verify.Commands, task.Verify) {
		if fails, err := p.failsForTests(ctx, c, "proof-"+task.ID, command, testsAlone, work.Base); err != nil || fails {
			return err
		}
	}
	return &outcome.Failure{Reason: "the task is test-first, but its test cannot fail: with only " + planning.List(Paths(tests)) + " added to the old code, no check fails that did not before"}
}

// failsForTests reports whether a check fails because of the tests. One that
// fails in the very same way without them, as a task's own may, shows nothing.
func (p Prover) failsForTests(ctx context.Context, c config.Config, subject, command, testsAlone, base string) (bool, error) {
	var failures [2]string
	for i, commit := range []string{testsAlone, base} {
		result, err := p.Checker.Run(ctx, c, subject, commit, []string{command})
		switch {
		case err != nil || result.Failed == nil:
			return commit == base && err == nil, err
		case result.Failed.IsSetup():
			return false, p.Checker.Blame(ctx, c, result.Failed, base)
		}
		failures[i] = result.Failed.Reason
		for _, test := range result.Tests {
			failures[i] += withoutFigures(test.Output)
		}
	}
	return failures[0] != failures[1], nil
}

// withoutFigures drops what differs between any two runs, such as their times.
func withoutFigures(output string) string {
	words := slices.DeleteFunc(strings.Fields(output), func(word string) bool { return word == "(cached)" || strings.ContainsFunc(word, unicode.IsDigit) })
	return strings.Join(words, " ")
}

// Paths lists the paths of changes.
func Paths(changes []guard.Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}
