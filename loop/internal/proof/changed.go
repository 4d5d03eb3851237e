package proof

import (
	"cmp"
	"slices"
	"strings"

	"kelix/internal/testresult"
	"kelix/loop/internal/check"
)

// ChangedTest passed on the tip, and no longer does as it was written.
type ChangedTest struct {
	Name, File string
	What       string // became of it, as in "is skipped"
	Output     string // of its failure
	Text       string // from its first line on, in the tip's file
	// OnlyStopsLoading is set if it no longer compiles, as after a change of signature, and passes in its new form.
	OnlyStopsLoading bool
}

// findChangedTests asks the third question. It also returns the new names of renamed tests.
func (e *examination) findChangedTests() (changed []ChangedTest, renamed map[string]string, err error) {
	ran := where(e.Ran, func(ran *check.Command) bool { return slices.Contains(e.settings.Verify.Commands, ran.Text) })
	if e.own.isDocsOnly() || e.own.isEmpty() {
		return nil, nil, nil
	}
	last := map[string]*check.Command{}
	for _, run := range ran {
		last[run.Text] = run
	}
	ran = where(ran, func(run *check.Command) bool { return last[run.Text] == run })
	now := resultsOf(commandsOf(ran), ran)
	tip, err := e.onCommit(e.Work.Base, commandsOf(ran))
	if err != nil {
		return nil, nil, err
	}
	broken, err := e.brokenOldTests(tip, now)
	lost, renamed := e.lostTests(tip, now)
	for _, t := range slices.Concat(lost, e.worthTelling(broken, renamed)) {
		if i := slices.IndexFunc(changed, func(c ChangedTest) bool { return c.Name == t.shownName() }); i < 0 {
			changed = append(changed, e.describe(t))
		} else if t.Outcome.IsFailure() {
			changed[i].Output = cmp.Or(changed[i].Output, t.Output)
			changed[i].OnlyStopsLoading = changed[i].OnlyStopsLoading && t.Outcome == testresult.Missing
		}
	}
	return changed, renamed, err
}

// lostTests returns those that passed on the tip and do not in the change's own run, other than by a new name.
func (e *examination) lostTests(tip, now results) (lost []test, renamed map[string]string) {
	before, after := countByName(tip.passed()), countByName(now.passed())
	arrived := where(now.passed(), func(t test) bool { return before[t.shownName()] == 0 })
	for _, t := range tip.passed() {
		name, outcome := t.shownName(), now.of(t)
		if outcome.Outcome == testresult.Passed && e.own.edits.Emptied[t.Title] && e.own.changesTestFile(t.File) {
			lost = append(lost, outcome)
		}
		if outcome.Outcome == testresult.Passed || renamed[name] != "" || outcome.Outcome == "" && after[name] >= before[name] {
			continue // the names of a table's rows may change with their values
		}
		if _, isKnown := now.byName[t.Name]; !isKnown && outcome.Outcome != "" && len(now.ran[t.command].Report().Unloaded) == 0 {
			continue // its check failed before it came to that test
		}
		i := slices.IndexFunc(arrived, func(other test) bool { return other.Title == e.newTitle(t) && after[other.shownName()] >= before[name] })
		if outcome.Outcome != "" || i < 0 || after[name] > 0 {
			lost = append(lost, outcome)
			continue
		}
		if renamed == nil {
			renamed = map[string]string{}
		}
		renamed[name] = arrived[i].shownName()
		arrived = where(arrived, func(other test) bool { return other.shownName() != renamed[name] })
	}
	return lost, renamed
}

func (e *examination) newTitle(t test) string { return cmp.Or(e.own.edits.Renamed[t.Title], t.Title) }

func countByName(tests []test) map[string]int {
	counts := map[string]int{}
	for _, t := range tests {
		counts[t.shownName()]++
	}
	return counts
}

// brokenOldTests runs the tip's own test files against the change's source, as far as they differ from the change's.
func (e *examination) brokenOldTests(tip, now results) ([]test, error) {
	tests := e.oldTestsAtRisk(tip, now)
	if len(tests) == 0 {
		return nil, nil
	}
	tree, err := e.own.newCodeWithOldTests(e.Repo)
	if err != nil {
		return nil, err
	}
	ran, err := e.run("the change with the old tests", tree, runsFor(tests))
	if err != nil {
		return nil, err
	}
	failed := preferNamed(ran.failures(tests))
	again, err := e.run("the old tests, once more", tree, runsFor(where(failed, isDecisive)))
	return where(failed, func(t test) bool { return !isDecisive(t) || again.fails(t) }), err
}

// oldTestsAtRisk returns those that may pass only because the change has edited the tests.
func (e *examination) oldTestsAtRisk(tip, now results) []test {
	if len(e.own.code)+len(e.own.others) == 0 {
		return nil // the old tests would meet the old code
	}
	holdsTests := filesOf(slices.Concat(tip.tests, now.tests))
	edited, changesSupport := map[string]bool{}, e.own.edits.ChangesHelpers
	for _, f := range e.own.tests {
		// A new file reaches old tests only if their runner loads it unasked.
		if mayPatch(f) {
			changesSupport = true
		} else if !e.own.edits.Extended[f.Path] && (!f.isAdded || strings.HasSuffix(f.Path, "conftest.py")) {
			edited[f.Path], changesSupport = true, changesSupport || !holdsTests[f.Path]
		}
	}
	tests := where(tip.passed(), func(t test) bool { return changesSupport || edited[t.File] })
	for _, command := range e.settings.Verify.Commands {
		if ran := tip.ran[command]; changesSupport && ran != nil && ran.Passed() {
			tests = append(tests, wholeCommand(command))
		}
	}
	return tests
}

// worthTelling leaves out the old tests that fail to load only because another in their package does.
func (e *examination) worthTelling(broken []test, renamed map[string]string) []test {
	broken = where(broken, func(t test) bool {
		return isDecisive(t) || renamed[t.shownName()] == "" || e.own.edits.Written[e.newTitle(t)]
	})
	for _, isCause := range []func(test) bool{
		func(t test) bool { return e.own.edits.Written[e.newTitle(t)] && e.own.changesTestFile(t.File) },
		func(t test) bool { return e.own.changesTestFile(t.File) },
	} {
		if slices.ContainsFunc(broken, func(t test) bool { return !isDecisive(t) && isCause(t) }) {
			return where(broken, func(t test) bool { return isDecisive(t) || isCause(t) })
		}
	}
	return broken
}

func (e *examination) describe(t test) ChangedTest {
	const mostLines = 30
	c := ChangedTest{Name: t.shownName(), File: t.File, Output: t.Output, What: "fails"}
	switch t.Outcome {
	case "":
		c.What = "is gone, or no longer runs"
	case testresult.Passed:
		c.What = "is emptied"
	case testresult.Skipped:
		c.What = "is skipped"
	case testresult.Missing:
		c.What, c.OnlyStopsLoading = "no longer compiles or loads", true
	default:
	}
	text, _, _ := e.Repo.File(e.Work.Base, t.File) // the reviewer can do without
	lines := strings.Split(text, "\n")
	if first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, t.Title) }); first >= 0 {
		c.Text = strings.Join(lines[first:min(len(lines), first+mostLines)], "\n")
	}
	return c
}
