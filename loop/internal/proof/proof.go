// Package proof asks three questions about a change: whether a test needs it, whether
// the tests would notice if it were wrong, and whether it kept what worked.
package proof

import (
	"cmp"
	"context"
	"slices"

	"kelix/loop/config"
	"kelix/loop/guard"
	"kelix/loop/internal/check"
	"kelix/loop/ledger"
	"kelix/planning"
)

// Repository is what proof needs of git.
type Repository interface {
	Changes(from, to string) ([]guard.Change, error)
	File(treeish, path string) (text string, found bool, err error)
	Mentioning(treeish string, words []string) ([]string, error)
	Tree(commit string) (string, error)
	Overlay(treeish, other string, paths []string) (tree string, err error)
	Draft(tree, message string, parents ...string) (string, error)
	Replay(changes ledger.Changes, onto string) (tree string, err error)
	ReadCommit(hash string) (planning.Commit, error)
}

// Prover finds out what tests show of a change.
type Prover struct {
	Repo    Repository
	Checker check.Checker
	// MutantChecker has a worktree of its own, so that nothing built from a mutant can reach a check.
	MutantChecker check.Checker
}

// Change is what is to be proved.
type Change struct {
	Subject string // names the transcripts
	Work    ledger.Changes
	// Ran has the runs of the project's checks and of Verify on the change. Where a command ran twice, the last counts.
	Ran    []*check.Command
	Verify []string // the task's own
	// Requirements are those that the change serves.
	Requirements []Requirement
	// EarlierWork has commits that the change may be there to prove. If it is, or if it
	// changes tests alone, the old code is the tip without them.
	EarlierWork      []string
	IsForEarlierWork bool
	// OwnTestsOnly lets no test count that the change did not write.
	OwnTestsOnly bool
	// IsExcused leaves only the third question.
	IsExcused bool
}

// Requirement is the tests of one that no executor wrote.
type Requirement struct {
	Verify     []string
	Acceptance map[string]string // the files' texts, by their own paths
}

// Finding is the answers.
type Finding struct {
	planning.Proof
	// Source lists the changed files of program code.
	Source []string
	// IsUndecided is set if a test needs the change to load, and nothing more could be learnt:
	// there was no time for a mutant, or no code that can be mutated.
	IsUndecided         bool
	IsEmpty, IsDocsOnly bool
	// Advice says in full what a proof lacks.
	Advice  string
	Changed []ChangedTest
}

// Prove asks the three questions.
func (p Prover) Prove(ctx context.Context, settings config.Config, change Change) (Finding, error) {
	e, err := p.open(ctx, settings, change)
	if err != nil {
		return Finding{}, err
	}
	finding, err := e.findProof()
	if err == nil {
		finding.Changed, finding.RenamedTests, err = e.findChangedTests()
	}
	for _, test := range finding.Changed {
		finding.ChangedTests = append(finding.ChangedTests, test.Name)
	}
	finding.Source, finding.IsEmpty, finding.IsDocsOnly = pathsOf(e.own.code), e.own.isEmpty(), e.own.isDocsOnly()
	return finding, err
}

// ProveRequirement asks whether a requirement's own tests pass on a commit, and fail without the commits of its work.
func (p Prover) ProveRequirement(ctx context.Context, settings config.Config, subject, tip string, work []string, requirement Requirement) (Finding, error) {
	without, err := p.without(settings, tip, work)
	tree, treeErr := p.Repo.Tree(tip)
	if err = cmp.Or(err, treeErr); err != nil {
		return Finding{}, err
	}
	e, err := p.open(ctx, settings, Change{Subject: subject, Work: ledger.Changes{Base: without, Tree: tree}, Requirements: []Requirement{requirement}})
	if err != nil {
		return Finding{}, err
	}
	return e.findProof()
}

// examination is the work on one change.
type examination struct {
	Change
	trials
	// files is the change against the old code, and own against its base. They differ only for earlier work.
	files, own changedFiles
	budget     mutationBudget
}

func (p Prover) open(ctx context.Context, settings config.Config, change Change) (e *examination, err error) {
	e = &examination{Change: change, trials: trials{Prover: p, ctx: ctx, settings: settings, subject: change.Subject, parent: change.Work.Base}}
	e.budget.left = settings.Proof.Mutation
	e.own, err = readChange(p.Repo, settings, change.Work)
	isTestsAlone := e.own.writesTests() && len(e.own.code)+len(e.own.others) == 0
	if e.files = e.own; err != nil || len(change.EarlierWork) == 0 || !change.IsForEarlierWork && !isTestsAlone {
		return e, err
	}
	without, err := p.without(settings, change.Work.Base, change.EarlierWork)
	if e.OwnTestsOnly = true; err == nil {
		e.files, err = readChange(p.Repo, settings, ledger.Changes{Base: without, Tree: change.Work.Tree})
	}
	return e, err
}

// findProof asks the first two questions of one suite after another, until one shows the change.
func (e *examination) findProof() (finding Finding, err error) {
	if finding.Proof = (planning.Proof{Grade: planning.Checked, Reason: e.whyNotAsked()}); finding.Reason != "" {
		return finding, nil
	}
	suites, err := e.suites()
	if err != nil {
		return finding, err
	}
	var best answer
	for _, s := range suites {
		found, err := e.ask(s)
		if err != nil {
			return finding, err
		}
		if found.stage > best.stage || best.stage == noTests {
			best = found
		}
		if best.stage == proved {
			break
		}
	}
	return e.findingOf(best), nil
}

func (e *examination) whyNotAsked() string {
	switch {
	case e.IsExcused:
		return planning.ExcusedByTask
	case e.files.isEmpty():
		return planning.NothingChanged
	case len(e.files.code)+len(e.files.others) == 0:
		return planning.NoCodeChanged + ": tests alone"
	case e.OwnTestsOnly && !e.own.writesTests():
		return "the change has no test: it adds or changes no test file"
	}
	return ""
}

// Paths lists the paths of changes.
func Paths(changes []guard.Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// where returns the items for which a condition holds.
func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
