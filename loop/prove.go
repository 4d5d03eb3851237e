package loop

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"kelix/loop/event"
	"kelix/loop/guard"
	"kelix/loop/risk"
	"kelix/planning"
)

// wantsProof reports whether the task is to be done test-first. Only the owner
// can turn that off.
func (a *attempt) wantsProof() bool {
	if own := a.task.TDD; own != nil && (*own || !a.task.Unapproved) {
		return *own
	}
	return a.view.Config.Verify.TDD
}

func (a *attempt) awaitsProof() bool { return !a.candidate.Proved && a.wantsProof() }

// prove makes sure that the candidate's tests fail without the rest of it.
func (a *attempt) prove(ctx context.Context) error {
	if !a.awaitsProof() {
		return nil
	}
	changes, err := a.Repo.Changes(a.candidate.Base, a.candidate.Tree)
	isAskedFor := a.task.TDD != nil && *a.task.TDD
	if err != nil || len(changes) == 0 || !isAskedFor && risk.DocsOnly(pathsOf(changes)) {
		a.candidate.Proved = err == nil // there is nothing to prove
		return err
	}
	tests := slices.DeleteFunc(changes, func(change guard.Change) bool { return !guard.IsTest(a.view.Config, change.Path) })
	if !slices.ContainsFunc(tests, func(change guard.Change) bool { return !change.Deleted }) {
		return &failure{reason: "the task is test-first, but the change has no test: it adds or changes no test file"}
	}
	a.report(event.StepStarted{Step: event.Proof})
	commit, err := a.testsAlone(pathsOf(tests))
	if err != nil {
		return err
	}
	for _, command := range a.checks() {
		if a.candidate.Proved, err = a.failsForTests(ctx, commit, command); err != nil || a.candidate.Proved {
			return err
		}
	}
	return &failure{reason: "the task is test-first, but its test cannot fail: with only " + planning.List(pathsOf(tests)) + " added to the old code, no check fails that did not before"}
}

func (a *attempt) testsAlone(paths []string) (commit string, err error) {
	tree, err := a.Repo.Overlay(a.candidate.Base, a.candidate.Tree, paths)
	if err != nil {
		return "", err
	}
	return a.Repo.Draft(tree, "the tests alone\n", a.candidate.Base)
}

// failsForTests reports whether a check fails because of the tests. One that
// fails in the very same way without them, as a task's own may, shows nothing.
func (a *attempt) failsForTests(ctx context.Context, commit, command string) (bool, error) {
	var outcomes [2]string
	for i, at := range []string{commit, a.candidate.Base} {
		_, err := a.runChecks(ctx, a.view, "proof-"+a.task.ID, at, []string{command})
		failed, isRed := errors.AsType[*failure](err)
		switch {
		case isRed && failed.step == event.Setup:
			return false, a.blame(ctx, err)
		case !isRed:
			return i > 0 && err == nil, err
		}
		outcomes[i] = failed.reason + withoutFigures(failed.output)
	}
	return outcomes[0] != outcomes[1], nil
}

// withoutFigures drops what differs between any two runs, such as their times.
func withoutFigures(output string) string {
	words := slices.DeleteFunc(strings.Fields(output), func(word string) bool { return word == "(cached)" || strings.ContainsFunc(word, unicode.IsDigit) })
	return strings.Join(words, " ")
}
