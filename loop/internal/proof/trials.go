package proof

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"kelix/internal/testresult"
	"kelix/loop/config"
	"kelix/loop/internal/check"
	"kelix/planning"
)

// test is one test's result, with the command that runs it.
type test struct {
	testresult.Test
	command string
	hasHung bool // its command, on the old code
}

// isWholeCommand reports whether it stands for a command whose tests are not known by name.
func (t test) isWholeCommand() bool { return t.Runner == "" }

// shownName leaves out the case, since a table's rows come and go.
func (t test) shownName() string { return planning.StoredText(strings.TrimSuffix(t.Name, t.Case)) }

func shownNames(tests []test) (names []string) {
	seen := map[string]bool{}
	for _, t := range tests {
		if name := t.shownName(); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

// results is what came of some commands on one tree.
type results struct {
	ran    map[string]*check.Command
	tests  []test // each name once
	byName map[string]test
	ranAs  map[string]bool // the shown names
}

// resultsOf takes the worse outcome of a test that ran twice, which leaves a flaky one failed.
func resultsOf(commands []string, runs []*check.Command) results {
	r := results{ran: map[string]*check.Command{}, byName: map[string]test{}, ranAs: map[string]bool{}}
	var names []string
	for i, ran := range runs {
		r.ran[commands[i]] = ran
		for _, result := range ran.Report().Tests {
			known, isKnown := r.byName[result.Name]
			if !isKnown {
				names = append(names, result.Name)
			}
			if !isKnown || known.Outcome == testresult.Skipped || result.Outcome.IsFailure() {
				r.byName[result.Name] = test{Test: result, command: commands[i]}
			}
		}
	}
	for _, name := range names {
		r.tests, r.ranAs[r.byName[name].shownName()] = append(r.tests, r.byName[name]), true
	}
	return r
}

func commandsOf(runs []*check.Command) (commands []string) {
	for _, ran := range runs {
		commands = append(commands, ran.Text)
	}
	return commands
}

// of returns what became of a test. One that was not heard of has no outcome,
// unless its command failed, which then kept it from running.
func (r results) of(t test) test {
	ran := r.ran[t.command]
	found, isKnown := r.byName[t.Name]
	switch t.Outcome, t.Output = "", ""; {
	case ran == nil:
	case t.isWholeCommand():
		t.Outcome, t.Output = outcomeOf(ran), ran.Output
	case isKnown:
		t.Outcome, t.Output = found.Outcome, found.Output
	case r.ranAs[t.shownName()] && ran.Exit.Expired == 0: // its cases may be named by chance
	case ran.Exit.Expired > 0:
		t.Outcome, t.Output = testresult.Crashed, ran.Reason
	case !ran.Exit.OK() || len(ran.Report().Unloaded) > 0:
		t.Outcome, t.Output = testresult.Missing, ran.Output
		if unloaded := ran.Report().Unloaded; len(unloaded) > 0 {
			t.Output = cmp.Or(unloaded[0].Output, ran.Output)
		}
	}
	return t
}

func outcomeOf(ran *check.Command) testresult.Outcome {
	switch {
	case ran.Exit.OK():
		return testresult.Passed
	case ran.IsSetup() || ran.Exit.CannotRun() || len(ran.Report().Unloaded) > 0:
		return testresult.Missing
	case ran.Exit.Expired > 0 || ran.Exit.Signal != "":
		return testresult.Crashed
	}
	return testresult.FailureOf(ran.Output)
}

func (r results) passes(t test) bool { return r.of(t).Outcome == testresult.Passed }
func (r results) fails(t test) bool  { return r.of(t).Outcome.IsFailure() }

// passed returns the named tests that did.
func (r results) passed() []test { return where(r.tests, r.passes) }

// failures returns those of the tests that failed, with their outcomes here.
func (r results) failures(tests []test) (failed []test) {
	for _, t := range tests {
		if t = r.of(t); t.Outcome.IsFailure() {
			failed = append(failed, t)
		}
	}
	return failed
}

// preferNamed leaves out whole commands if named tests have failed, since those say more.
func preferNamed(failed []test) []test {
	if named := where(failed, func(t test) bool { return !t.isWholeCommand() }); len(named) > 0 {
		return named
	}
	return failed
}

func wholeCommand(command string) test {
	return test{Test: testresult.Test{Name: command}, command: command}
}

// trials runs checks on trees that never land.
type trials struct {
	Prover
	ctx      context.Context
	settings config.Config
	subject  string
	parent   string // of the trees' commits
}

// runsFor returns the runs that some tests need.
func runsFor(tests []test) (runs []check.Run) {
	const mostNamed = 500 // more would not fit on a command line, and save little
	isWhole, isListed := map[string]bool{}, map[string]bool{}
	for _, t := range tests {
		isListed[t.Name] = true
	}
	for _, t := range tests {
		if t.Case != "" && isListed[strings.TrimSuffix(t.Name, t.Case)] {
			continue // it runs with its parent
		}
		i := slices.IndexFunc(runs, func(run check.Run) bool { return run.Command == t.command })
		if i < 0 {
			i, runs = len(runs), append(runs, check.Run{Command: t.command})
		}
		t.Output = ""
		runs[i].Only = append(runs[i].Only, t.Test)
		isWhole[t.command] = isWhole[t.command] || t.isWholeCommand() || len(runs[i].Only) > mostNamed
	}
	for i, run := range runs {
		if isWhole[run.Command] {
			runs[i].Only = nil
		}
	}
	return runs
}

func wholeRuns(commands, onlyFiles []string) (runs []check.Run) {
	for _, command := range commands {
		runs = append(runs, check.Run{Command: command, OnlyFiles: onlyFiles})
	}
	return runs
}

func (t trials) run(about, tree string, runs []check.Run) (results, error) {
	found, _, err := t.runIn(t.Checker, about, tree, runs, 0)
	return found, err
}

func (t trials) runIn(checker check.Checker, about, tree string, runs []check.Run, limit time.Duration) (results, time.Duration, error) {
	if len(runs) == 0 {
		return results{}, 0, nil
	}
	commit, err := t.Repo.Draft(tree, about+"\n", t.parent)
	if err != nil {
		return results{}, 0, err
	}
	ran, took, err := checker.Try(t.ctx, t.settings, check.Trial{Subject: "proof-" + t.subject, About: about, Commit: commit, Runs: runs, Limit: limit})
	if err != nil {
		return results{}, 0, err
	}
	commands := make([]string, len(runs))
	for i, run := range runs {
		commands[i] = run.Command
	}
	return resultsOf(commands, ran), took, nil
}

// onCommit returns the results of whole commands on a commit, and runs only those that are not remembered.
func (t trials) onCommit(commit string, commands []string) (results, error) {
	tree, err := t.Repo.Tree(commit)
	if err != nil {
		return results{}, err
	}
	runs := make([]*check.Command, len(commands))
	for i, command := range commands {
		if runs[i], err = t.Checker.Recall(t.settings, tree, command); err == nil && runs[i] == nil {
			var found results
			if found, err = t.run("the old code", tree, wholeRuns([]string{command}, nil)); err == nil {
				if runs[i] = found.ran[command]; !runs[i].IsSetup() {
					err = t.Checker.Remember(t.settings, tree, runs[i])
				}
			}
		}
		if err != nil {
			return results{}, err
		}
	}
	return resultsOf(commands, runs), nil
}
