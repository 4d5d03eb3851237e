package proof

import (
	"maps"
	"slices"

	"kelix/internal/testresult"
	"kelix/loop/internal/check"
	"kelix/loop/project"
	"kelix/planning"
)

// suite is some commands, and the two trees between which their tests may tell.
type suite struct {
	commands      []string
	before, after string
	// ran has the results on after, if they are known already.
	ran []*check.Command
	// files are the only ones whose tests count, if there are any.
	files map[string]string
	// isOwners is set for tests that no executor chose.
	isOwners bool
}

// stage says how near a suite came to a proof.
type stage int

const (
	noTests        stage = iota
	passWithout          // its tests pass on the old code too
	flaky                // those that fail there do so by chance
	needed               // some need the change, if only to load
	noMutantJudged       // and there was no time for a mutant
	proved
)

// answer is what one suite shows.
type answer struct {
	stage stage
	// tests are those that the stage is about, with their outcomes on the old code.
	tests    []test
	mutants  planning.Mutants
	catchers map[string]bool // the tests that caught one by an assertion
	crashes  int             // the mutants that were caught, but by no assertion
}

// isDecisive reports whether a test's failure on the old code is about behaviour.
func isDecisive(t test) bool { return t.Outcome != testresult.Missing }

// suites returns those that may show the change, the cheapest first.
func (e *examination) suites() (suites []suite, err error) {
	before, err := e.files.oldCodeWithNewTests(e.Repo)
	if err != nil {
		return nil, err
	}
	var checks, verify []*check.Command
	for _, ran := range e.Ran {
		if slices.Contains(e.Verify, ran.Text) {
			verify = append(verify, ran)
		} else {
			checks = append(checks, ran)
		}
	}
	if len(checks) > 0 && (e.OwnTestsOnly || !e.files.isDocsOnly()) && !e.files.isCommentsOnly() {
		suites = append(suites, suite{commands: e.settings.Verify.Commands, before: before, after: e.Work.Tree, ran: checks})
	}
	if len(verify) > 0 {
		suites = append(suites, suite{commands: e.Verify, before: before, after: e.Work.Tree, ran: verify, isOwners: true})
	}
	for _, requirement := range e.Requirements {
		if len(requirement.Acceptance) > 0 {
			s := suite{commands: e.settings.Verify.Commands, files: requirement.Acceptance, isOwners: true}
			if s.before, err = WithFiles(e.Repo, before, s.files); err == nil {
				s.after, err = WithFiles(e.Repo, e.Work.Tree, s.files)
			}
			if suites = append(suites, s); err != nil {
				return nil, err
			}
		}
		if len(requirement.Verify) > 0 {
			suites = append(suites, suite{commands: requirement.Verify, before: before, after: e.Work.Tree, isOwners: true})
		}
	}
	return suites, nil
}

// ask finds the tests of a suite that pass with the change and fail without it, and has them meet the mutants.
func (e *examination) ask(s suite) (found answer, err error) {
	now := resultsOf(commandsOf(s.ran), s.ran)
	if s.ran == nil {
		if now, err = e.run("the requirement's tests", s.after, wholeRuns(s.commands, slices.Sorted(maps.Keys(s.files)))); err != nil {
			return found, err
		}
	}
	rounds, err := e.rounds(s, now)
	if err != nil {
		return found, err
	}
	for i, tests := range rounds {
		if i == 0 && len(tests) > 0 {
			found = answer{stage: passWithout, tests: tests}
		}
		failed, err := e.failuresOnOldCode(s, tests)
		if err != nil {
			return found, err
		}
		if found.stage >= needed { // what kept the last round's tests from compiling may keep these too
			failed = where(failed, isDecisive)
		}
		if len(failed) == 0 {
			continue
		}
		next, err := e.confirm(s, failed)
		if err == nil && next.stage == needed {
			next, err = e.mutate(s, next)
		}
		if err != nil || next.stage == proved {
			return next, err
		}
		if next.stage > found.stage {
			found = next
		}
	}
	return found, nil
}

// rounds returns the tests to try on the old code. A later round is needed only if those before it give no proof.
func (e *examination) rounds(s suite, now results) ([][]test, error) {
	passed := now.passed()
	if s.files != nil {
		passed = where(passed, func(t test) bool { _, has := s.files[t.File]; return has })
	}
	var commands []test
	for _, command := range s.commands {
		if ran := now.ran[command]; ran != nil && ran.Passed() {
			commands = append(commands, wholeCommand(command))
		}
	}
	if s.isOwners && !e.OwnTestsOnly {
		return [][]test{append(passed, commands...)}, nil
	}
	tip, err := e.onCommit(e.Work.Base, s.commands)
	written := where(passed, func(t test) bool { return e.isWritten(t, tip) })
	var rest []test
	// A changed table, helper or fixture may make any test fail, and so may tests that are not known by name.
	holdsTests := filesOf(passed)
	if slices.ContainsFunc(e.files.tests, func(f file) bool { return !holdsTests[f.Path] || !f.isAdded && !e.files.edits.Extended[f.Path] }) {
		isOwn := func(t test) bool { return e.own.Base == e.files.Base || !tip.passes(t) } // earlier work is what old tests would miss
		rest = append(where(passed, func(t test) bool { return !tip.fails(t) && !e.isWritten(t, tip) && isOwn(t) }), commands...)
	}
	if e.OwnTestsOnly {
		return [][]test{written, rest}, err
	}
	return [][]test{written, where(append(passed, commands...), tip.fails), rest}, err
}

func filesOf(tests []test) map[string]bool {
	files := map[string]bool{}
	for _, t := range tests {
		files[t.File] = true
	}
	return files
}

// isWritten reports whether the change adds a test, or edits its text.
func (e *examination) isWritten(t test, tip results) bool {
	_, wasThere := tip.byName[t.Name]
	isInChangedFile := t.File == "" && e.own.writesTests() || e.own.changesTestFile(t.File)
	return isInChangedFile && (!wasThere || e.own.edits.Written[t.Title])
}

func (e *examination) failuresOnOldCode(s suite, tests []test) ([]test, error) {
	old, err := e.run("the old code with the new tests", s.before, runsFor(tests))
	if err != nil {
		return nil, err
	}
	var failed []test
	for _, t := range tests {
		t = old.of(t)
		if t.Outcome = e.outcomeOnOldCode(s, t, old); !t.Outcome.IsFailure() {
			continue
		}
		t.hasHung = old.ran[t.command].Exit.Expired > 0
		failed = append(failed, t)
	}
	var own []test
	for _, t := range preferNamed(failed) {
		if isOwn, err := e.isOwnFailure(s, t, old); err != nil {
			return nil, err
		} else if isOwn {
			own = append(own, t)
		}
	}
	return own, nil
}

// isOwnFailure reports whether a failure on the old code counts. A whole command's does not if a named
// test explains it, since those have had their turn, nor if it is owed to no test that should count.
func (e *examination) isOwnFailure(s suite, t test, old results) (bool, error) {
	if !t.isWholeCommand() {
		return true, nil
	}
	if slices.ContainsFunc(old.ran[t.command].Report().Tests, func(named testresult.Test) bool { return named.Outcome.IsFailure() }) {
		return false, nil
	}
	if !e.OwnTestsOnly && s.files == nil {
		return true, nil
	}
	without, err := e.onCommit(e.files.Base, []string{t.command})
	return err == nil && (without.passes(t) || project.WithoutFigures(without.of(t).Output) != project.WithoutFigures(t.Output)), err
}

// confirm has the tests that seem to need the change fail a second time.
func (e *examination) confirm(s suite, failed []test) (answer, error) {
	mayBeChance := func(t test) bool { return isDecisive(t) && !t.hasHung } // a hang has taken a check's whole time already
	again, err := e.run("the old code, once more", s.before, runsFor(where(failed, mayBeChance)))
	steady := where(failed, func(t test) bool { return !mayBeChance(t) || again.fails(t) })
	if len(steady) == 0 {
		return answer{stage: flaky, tests: failed}, err
	}
	return answer{stage: needed, tests: steady}, err
}
