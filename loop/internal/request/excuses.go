// Package request judges a pull request, whoever wrote it: what excuses its source
// from proof, and which closed phases it would reopen.
package request

import (
	"maps"
	"slices"

	"kelix/loop/config"
	"kelix/loop/internal/proof"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// Excuse is a reason, from a commit's message, why source may go without a proof of the request's own.
type Excuse struct {
	Commit string `json:"commit"`
	Task   string `json:"task"` // "" for a person's, which covers the whole request
	Reason string `json:"reason"`

	source   []string // the files that a task's commit changed
	isProved bool
}

// Excuses is all that a request's commits say.
type Excuses []Excuse

// ReadExcuses looks at the commits that head has and the base's tip lacks.
func ReadExcuses(repo project.Repository, c config.Config, tip, head string) (found Excuses, err error) {
	var commits []planning.Commit
	if err := repo.Walk(head, []string{tip}, func(commit planning.Commit) { commits = append(commits, commit) }); err != nil {
		return nil, err
	}
	for _, commit := range commits {
		if len(commit.Parents) != 1 { // a forge's merge may quote the request's description, which can change unseen
			continue
		}
		if reason := commit.Excuse(); reason != "" {
			found = append(found, Excuse{Commit: commit.Hash, Reason: reason})
		}
		if found, err = found.withReceipts(repo, c, tip, commit); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// withReceipts adds the excused tasks of a commit, and the proved ones, since a verify command or
// an acceptance test may have proved a task that the project's checks do not.
func (found Excuses) withReceipts(repo project.Repository, c config.Config, tip string, commit planning.Commit) (Excuses, error) {
	proofs := commit.TaskProofs()
	isProved := func(e Excuse) bool { return e.isProved }
	if len(proofs) == 0 && !slices.ContainsFunc(found, isProved) {
		return found, nil
	}
	tree, err := repo.Tree(commit.Hash)
	if err != nil {
		return nil, err
	}
	work := ledger.Changes{Base: commit.Parents[0], Tree: tree}
	source, tests, _, err := proof.Classify(repo, c, work)
	if err != nil || len(source)+len(tests) == 0 {
		return found, err
	}
	if len(proofs) == 0 { // what was proved has been edited since
		return slices.DeleteFunc(found, isProved), nil
	}
	if isMerged, err := isIn(repo, tip, work); err != nil || isMerged {
		return found, err
	}
	for _, id := range slices.Sorted(maps.Keys(proofs)) {
		switch p := proofs[id]; {
		case p.IsExcused():
			found = append(found, Excuse{Commit: commit.Hash, Task: id, Reason: p.Reason, source: source})
		case p.Grade == planning.Proved:
			found = append(found, Excuse{Commit: commit.Hash, Task: id, Reason: "when it landed, it was " + p.String(), source: source, isProved: true})
		}
	}
	return found, nil
}

// isIn reports whether a commit has some work already, as after a squash of a branch that is still in use.
func isIn(repo project.Repository, commit string, work ledger.Changes) (bool, error) {
	tree, err := repo.Tree(commit)
	if err != nil {
		return false, err
	}
	replayed, err := repo.Replay(work, commit)
	return replayed == tree, err
}

// Cover returns the excuses that apply to some files of source, and the files to which none does.
func (found Excuses) Cover(source []string, checksPass bool) (used Excuses, rest []string) {
	rest = slices.Clone(source)
	for _, e := range found {
		covers := func(file string) bool { return e.Task == "" || slices.Contains(e.source, file) }
		if (checksPass || !e.isProved) && slices.ContainsFunc(source, covers) {
			used, rest = append(used, e), slices.DeleteFunc(rest, covers)
		}
	}
	return used, rest
}
