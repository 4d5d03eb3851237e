package proof

import (
	"context"
	"maps"
	"path"
	"slices"

	"kelix/internal/testresult"
	"kelix/loop/config"
	"kelix/loop/internal/check"
	"kelix/planning"
)

// FailingFiles returns those of some new test files that fail on a commit, with any fixtures among them.
func (p Prover) FailingFiles(ctx context.Context, settings config.Config, subject, commit string, files map[string]string) ([]string, error) {
	paths := slices.Sorted(maps.Keys(files))
	if len(paths) == 0 {
		return nil, nil
	}
	tree, err := WithFiles(p.Repo, commit, files)
	if err != nil {
		return nil, err
	}
	t := trials{Prover: p, ctx: ctx, settings: settings, subject: subject, parent: commit}
	ran, err := t.run("the acceptance tests, before their work", tree, wholeRuns(settings.Verify.Commands, paths))
	if err != nil {
		return nil, err
	}
	holdsTests, fails := map[string]bool{}, map[string]bool{}
	for _, test := range ran.tests {
		holdsTests[test.File], fails[test.File] = true, fails[test.File] || test.Outcome.IsFailure()
	}
	left := where(paths, func(path string) bool { return !holdsTests[path] || fails[path] })
	isExplained := slices.ContainsFunc(paths, func(path string) bool { return fails[path] })
	for _, run := range ran.ran {
		// Its failure may be that of files whose tests are not known by name, or that do not load.
		isExplained = isExplained || len(run.Report().Unloaded) > 0 || fails[""] || !run.Exit.OK() && !slices.ContainsFunc(ran.tests, ran.fails)
	}
	if !isExplained {
		return nil, nil
	}
	return left, nil
}

// NotRun says which of one requirement's acceptance tests did not run in checks that passed, or is "".
func NotRun(ran []*check.Command, files map[string]string) string {
	found := resultsOf(commandsOf(ran), ran)
	own := where(found.tests, func(t test) bool { _, has := files[t.File]; return has })
	if skipped := where(own, func(t test) bool { return t.Outcome != testresult.Passed }); len(skipped) > 0 {
		return "the checks skip " + planning.List(shownNames(skipped)) + ", or pass over its failure"
	}
	// Nothing can be said of a kind of file whose tests are not known by name.
	known := where(slices.Sorted(maps.Keys(files)), func(file string) bool {
		return slices.ContainsFunc(found.tests, func(t test) bool { return t.File != "" && path.Ext(t.File) == path.Ext(file) })
	})
	for _, file := range known {
		inFile, written := where(own, func(t test) bool { return t.File == file }), titlesIn(file, files[file])
		if len(shownNames(inFile)) < len(written) {
			isMissing := func(title string) bool {
				return !slices.ContainsFunc(inFile, func(t test) bool { return t.Title == title })
			}
			return "the checks do not run " + planning.List(where(written, isMissing)) + " of " + file
		}
	}
	if len(known) > 0 && len(own) == 0 {
		return "the checks run no test in " + planning.List(known)
	}
	return ""
}
