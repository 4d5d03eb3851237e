package proof

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/internal/check"
	"kelix/planning"
)

// findingOf words what the best of the suites shows.
func (e *examination) findingOf(best answer) Finding {
	const mostShown = 20
	f := Finding{Proof: planning.Proof{Grade: planning.Checked, Mutants: best.mutants}}
	f.Mutants.Missed = f.Mutants.Missed[:min(len(f.Mutants.Missed), mostShown)]
	names := planning.List(shownNames(best.tests))
	switch {
	case best.stage == proved:
		f.Grade, f.Tests = planning.Proved, shownNames(best.tests)
	case best.stage == noMutantJudged:
		f.Reason, f.IsUndecided = fmt.Sprintf("%s failed before only for want of a name, and [proof] seconds ran out before a mutant could settle it", names), true
	case best.stage == needed && best.mutants.Tried == 0 && !e.files.canAllBeMutated():
		f.Reason, f.IsUndecided = names+" failed before only for want of a name, and kelix cannot mutate files of this kind", true
	case best.stage == needed && best.mutants.Tried == 0 && e.files.onlyDeclares():
		f.Reason, f.IsUndecided = names+" failed before only for want of a name, and the change declares names that have no mutant", true
	case best.stage == needed:
		f.Reason, f.Advice = explainMutants(names, best.crashes, f.Mutants)
	case best.stage == flaky:
		f.Reason, f.Advice = names+" is flaky: it gave different results on the same code", "Write a test that fails on the old code every time, and passes on yours every time."
	case len(e.files.code) == 0 && !e.OwnTestsOnly:
		f.Reason = planning.NoCodeChanged
	case e.files.isCommentsOnly():
		f.Reason = fmt.Sprintf("it changes only comments or layout in %s, which no test needs", planning.List(e.files.sourcePaths()))
	case best.stage == passWithout:
		f.Reason, f.Advice = "its test cannot fail: without the change, this passes too: "+names, "Make a test reach what the change does differently, and see it fail on the old code."
	case e.own.writesTests() && slices.ContainsFunc(e.Ran, func(ran *check.Command) bool { return len(ran.Report().Tests) > 0 }):
		f.Reason = fmt.Sprintf("no new or edited test in %s ran and passed, and the old ones pass without the change", planning.List(pathsOf(e.own.tests)))
		f.Advice = "See that the test runner collects your test, that it is not skipped or flaky, and that it fails on the old code."
	case e.own.writesTests():
		f.Reason = fmt.Sprintf("its test cannot fail: with only %s put on the old code, no test fails", planning.List(pathsOf(e.own.tests)))
		f.Advice = "See that the checks run your test, that it is not skipped or flaky, and that it fails on the old code."
	default:
		f.Reason = fmt.Sprintf("no test needs the change to %s: it adds or changes no test", planning.List(e.files.sourcePaths()))
		f.Advice = "Add a test that fails on the old code, and passes on yours."
	}
	return f
}

func explainMutants(names string, crashes int, mutants planning.Mutants) (reason, advice string) {
	reason = names + " failed before only for want of a name"
	advice = "A test must assert what the new code gives or does, so that it fails when that is wrong."
	switch {
	case len(mutants.Missed) > 0:
		reason += ", and missed the mutant " + mutants.Missed[0].String()
		lines := []string{advice, "With each of these faults put into your code, the tests still passed:"}
		for _, mutant := range mutants.Missed {
			lines = append(lines, "- "+mutant.String())
		}
		return reason, strings.Join(lines, "\n")
	case crashes > 0:
		return reason + ", and noticed mutants only by a crash or a hang", advice
	}
	return reason + ", and the changed lines have no mutant that compiles", "The new code seems to be empty. Write what it has to do, and a test that asserts on the result."
}
