package loop

import (
	"cmp"
	"slices"
	"strings"

	"kelix/loop/config"
	"kelix/loop/guard"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/risk"
	"kelix/loop/shell"
	"kelix/loop/site"
	"kelix/planning"
)

// raise has the task reviewed before it lands, on this attempt and on later ones.
func (a *attempt) raise(reason string) {
	const mostReasons, longestReason = 10, 200
	reason = planning.OneLine(a.Secrets.Scrub(reason), longestReason)
	if !slices.Contains(a.record.Raised, reason) && len(a.record.Raised) < mostReasons {
		a.record.Raised = append(a.record.Raised, reason)
	}
}

// heed takes in the doubts that an executor has of its own work.
func (a *attempt) heed(result site.Result) {
	const longestSummary = 600
	if result.Confidence == "low" {
		a.raise("the agent's confidence is low")
	}
	if result.ContractChanged {
		a.raise("the agent says that it changed a contract")
		a.record.Upheaval = strings.TrimSuffix("has changed its contract: "+planning.OneLine(result.Summary, longestSummary), ": ")
	}
}

// weigh raises the level of a change that passing checks say little about.
func (a *attempt) weigh() error {
	c := a.view.Config
	changes, err := a.Repo.Changes(a.candidate.Base, a.candidate.Tree)
	if err != nil {
		return err
	}
	paths := pathsOf(changes)
	if sensitive := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !guard.Matches(c.Review.Sensitive, path) }); len(sensitive) > 0 {
		a.raise("it changes sensitive files: " + planning.List(sensitive))
	}
	commands := a.checks()
	for _, script := range shell.Scripts(commands...) {
		commands = append(commands, textOf(a.Project, a.candidate.Base, script))
	}
	if build := risk.BuildFiles(commands, paths); len(build) > 0 {
		a.raise("it changes what a check goes through: " + planning.List(build))
	}
	// An owner who allows a test file's removal has judged that already.
	changes = slices.DeleteFunc(changes, func(change guard.Change) bool { return change.Deleted && guard.Matches(a.task.Allow, change.Path) })
	if slices.ContainsFunc(changes, func(change guard.Change) bool { return !change.Added }) {
		for _, finding := range risk.WeakenedTests(changedFiles(a.Project, c, a.candidate.Changes, changes)) {
			a.raise("it " + finding)
		}
	}
	return nil
}

func pathsOf(changes []guard.Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// textOf returns "" for a file that is missing, or too large to be code.
func textOf(p *project.Project, treeish, path string) string {
	const largest = 1 << 20
	text, _, _ := p.Repo.File(treeish, path) // any lasting error meets the next step too
	if len(text) > largest {
		return ""
	}
	return text
}

func changedFiles(p *project.Project, c config.Config, between ledger.Changes, changes []guard.Change) (files []risk.File) {
	renamed := map[string]bool{}
	for _, change := range changes {
		renamed[change.RenamedTo] = true
	}
	for _, change := range changes {
		if path := cmp.Or(change.RenamedTo, change.Path); !renamed[change.Path] {
			files = append(files, risk.File{Path: path, Before: textOf(p, between.Base, change.Path), After: textOf(p, between.Tree, path), IsTest: guard.IsTest(c, change.Path)})
		}
	}
	return files
}

func (a *attempt) level() planning.Level { return a.view.Level(a.task, a.record) }
