package review

import (
	"cmp"
	"slices"

	"kelix/loop/config"
	"kelix/loop/guard"
	"kelix/loop/internal/proof"
	"kelix/loop/ledger"
	"kelix/loop/risk"
	"kelix/loop/shell"
	"kelix/planning"
)

// Files reads the files of trees.
type Files interface {
	File(treeish, path string) (text string, found bool, err error)
}

// AssessRisk lists why passing checks say little about a change, so that it needs a review.
func AssessRisk(repo Files, c config.Config, task *planning.TaskStatus, work ledger.Changes, changes []guard.Change) (risks []planning.Concern) {
	paths := proof.Paths(changes)
	if sensitive := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !guard.Matches(c.Review.Sensitive, path) }); len(sensitive) > 0 {
		risks = append(risks, planning.Concern{Kind: planning.SensitiveFile, Text: "it changes sensitive files: " + planning.List(sensitive)})
	}
	commands := slices.Concat(c.Verify.Commands, c.Verify.AtGate, task.Verify)
	for _, script := range shell.Scripts(commands...) {
		commands = append(commands, textOf(repo, work.Base, script))
	}
	if build := risk.BuildFiles(commands, paths); len(build) > 0 {
		risks = append(risks, planning.Concern{Kind: planning.BuildFile, Text: "it changes what a check goes through: " + planning.List(build)})
	}
	// An owner who allows a test file's removal has judged that already, and under proof, any change to its tests.
	changes = slices.DeleteFunc(slices.Clone(changes), func(change guard.Change) bool {
		return (change.Deleted || c.Proof.IsRequired()) && guard.Matches(task.Allow, change.Path)
	})
	if slices.ContainsFunc(changes, func(change guard.Change) bool { return !change.Added }) {
		for _, finding := range risk.WeakenedTests(changedFiles(repo, c, work, changes)) {
			risks = append(risks, planning.Concern{Kind: planning.WeakenedTest, Text: "it " + finding})
		}
	}
	return risks
}

// WithMovedTests takes a deleted file for a renamed one if all of its tests are now in others, as after a split or a merge.
func WithMovedTests(repo Files, c config.Config, work ledger.Changes, changes []guard.Change) []guard.Change {
	tests := slices.DeleteFunc(slices.Clone(changes), func(change guard.Change) bool { return !guard.IsTest(c, change.Path) })
	if !slices.ContainsFunc(tests, func(change guard.Change) bool { return change.Deleted }) {
		return changes
	}
	moved, changes := risk.EditsOfTests(changedFiles(repo, c, work, tests)).Moved, slices.Clone(changes)
	for i, change := range changes {
		if change.Deleted {
			changes[i].RenamedTo = cmp.Or(change.RenamedTo, moved[change.Path])
		}
	}
	return changes
}

// textOf returns "" for a file that is missing, or too large to be code.
func textOf(repo Files, treeish, path string) string {
	const largest = 1 << 20
	text, _, _ := repo.File(treeish, path) // any lasting error meets the next step too
	if len(text) > largest {
		return ""
	}
	return text
}

func changedFiles(repo Files, c config.Config, between ledger.Changes, changes []guard.Change) (files []risk.File) {
	renamed := map[string]bool{}
	for _, change := range changes {
		renamed[change.RenamedTo] = true
	}
	for _, change := range changes {
		if path := cmp.Or(change.RenamedTo, change.Path); !renamed[change.Path] {
			files = append(files, risk.File{Path: path, Before: textOf(repo, between.Base, change.Path), After: textOf(repo, between.Tree, path), IsTest: guard.IsTest(c, change.Path)})
		}
	}
	return files
}
