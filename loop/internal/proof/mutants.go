package proof

import (
	"slices"
	"time"

	"kelix/internal/source"
	"kelix/internal/testresult"
	"kelix/loop/internal/check"
	"kelix/planning"
)

// enoughMutants says as much of a change's tests as a reader takes in. More are tried only while a proof waits for one.
const enoughMutants = 20

// mutationBudget is what is left of [proof] seconds.
type mutationBudget struct{ left time.Duration }

// mutate asks the second question of the tests that need the change.
func (e *examination) mutate(s suite, found answer) (answer, error) {
	var files []source.File
	for _, f := range e.files.code {
		files = append(files, f.File)
	}
	mutants := source.Mutants(files)
	now, limit, err := e.runControl(s, found.tests, len(mutants) > 0)
	if err != nil {
		return found, err
	}
	steady := where(found.tests, now.passes)
	if len(steady) == 0 {
		return answer{stage: flaky, tests: found.tests}, nil
	}
	if found.tests, found.catchers = steady, map[string]bool{}; slices.ContainsFunc(steady, isDecisive) {
		found.stage = proved
	}
	for _, mutant := range mutants {
		if limit == 0 || e.budget.left <= 0 || found.stage == proved && found.mutants.Tried >= enoughMutants {
			break
		}
		if err := e.judge(s, &found, mutant, limit); err != nil {
			return found, err
		}
	}
	if found.stage == proved { // a whole package may have failed to compile, and most of its tests have no part in that
		found.tests = where(found.tests, func(t test) bool {
			_, isAcceptance := s.files[t.File]
			return isDecisive(t) || isAcceptance || found.catchers[t.Name] || e.own.changesTestFile(t.File) && e.own.edits.Written[t.Title]
		})
	}
	if found.stage != proved && len(found.mutants.Missed) == 0 && len(mutants) > 0 && (limit == 0 || e.budget.left <= 0) {
		found.stage = noMutantJudged
	}
	return found, nil
}

// runControl runs the tests on the change once more, which shows flaky ones. It does so where the
// mutants will run, and returns after how long one of those hangs; that is 0 if none can run.
func (e *examination) runControl(s suite, tests []test, hasMutants bool) (now results, limit time.Duration, err error) {
	const about, slowdown, grace = "the change, once more", 3, 3 * time.Second
	if hasMutants && e.budget.left > 0 {
		if err := e.setUpForMutants(s); err != nil {
			return now, 0, err
		}
		var took time.Duration
		now, took, err = e.runIn(e.MutantChecker, about, s.after, runsFor(tests), e.budget.left)
		if e.budget.left -= took; err != nil || e.budget.left > 0 {
			return now, slowdown*took + grace, err
		}
	}
	now, err = e.run(about, s.after, runsFor(tests))
	return now, 0, err
}

// setUpForMutants is not counted against the budget, or a slow set-up would never get done.
func (e *examination) setUpForMutants(s suite) error {
	commit, err := e.Repo.Draft(s.after, "the change\n", e.parent)
	if err == nil {
		_, _, err = e.MutantChecker.Try(e.ctx, e.settings, check.Trial{Subject: "proof-" + e.subject, About: "the worktree for mutants", Commit: commit})
	}
	return err
}

// judge runs the tests against one mutant, and enters the result.
func (e *examination) judge(s suite, found *answer, mutant source.Mutant, limit time.Duration) error {
	shown := planning.Mutant{File: mutant.File, Line: mutant.Line, Change: mutant.Change}
	tree, err := WithFiles(e.Repo, s.after, map[string]string{mutant.File: mutant.Text})
	if err != nil {
		return err
	}
	outcome, err := e.runMutant(shown, tree, found, limit)
	if err == nil && outcome == testresult.Failed && found.stage != proved { // the proof hangs on it, so it must not be chance
		outcome, err = e.runMutant(shown, tree, found, limit)
	}
	switch outcome {
	case testresult.Failed:
		found.stage = proved
		found.mutants.Caught++
	case testresult.Crashed:
		found.crashes++
		found.mutants.Caught++
	case testresult.Passed:
		found.mutants.Missed = append(found.mutants.Missed, shown)
	default:
		return err
	}
	found.mutants.Tried++
	return err
}

// runMutant returns the outcome that says most, or none if the budget ran out first.
func (e *examination) runMutant(mutant planning.Mutant, tree string, found *answer, limit time.Duration) (testresult.Outcome, error) {
	tests, allowed := found.tests, min(limit, e.budget.left)
	if allowed <= 0 {
		return "", nil
	}
	ran, took, err := e.runIn(e.MutantChecker, "the mutant "+mutant.String(), tree, runsFor(tests), allowed)
	if e.budget.left -= took; err != nil || allowed < limit && took >= allowed {
		return "", err
	}
	for _, t := range tests {
		found.catchers[t.Name] = found.catchers[t.Name] || outcomeOnMutant(ran.of(t)) == testresult.Failed
	}
	for _, outcome := range []testresult.Outcome{testresult.Failed, testresult.Crashed, testresult.Missing, testresult.Passed} {
		if slices.ContainsFunc(tests, func(t test) bool { return outcomeOnMutant(ran.of(t)) == outcome }) {
			return outcome, nil
		}
	}
	return "", nil
}

func outcomeOnMutant(result test) testresult.Outcome {
	if result.Outcome == testresult.Failed && unwantedException().MatchString(result.Output) {
		return testresult.Crashed
	}
	return result.Outcome
}
