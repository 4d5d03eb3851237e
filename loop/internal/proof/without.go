package proof

import (
	"slices"

	"kelix/loop/config"
	"kelix/loop/ledger"
)

// without returns a commit with the tip's tests, and its code as it would be without some
// commits, which are given oldest first. Where later work has changed the same
// lines, the file goes back to what it was before the commit.
func (p Prover) without(settings config.Config, tip string, work []string) (string, error) {
	for _, hash := range slices.Backward(work) {
		commit, err := p.Repo.ReadCommit(hash)
		if err != nil {
			return "", err
		}
		if len(commit.Parents) > 0 {
			if tip, err = p.undo(settings, tip, hash, commit.Parents[0]); err != nil {
				return "", err
			}
		}
	}
	return tip, nil
}

func (p Prover) undo(settings config.Config, onto, commit, parent string) (string, error) {
	files, err := readChange(p.Repo, settings, ledger.Changes{Base: parent, Tree: commit})
	if err != nil {
		return "", err
	}
	paths := pathsOf(slices.Concat(files.code, files.others))
	tree, err := p.Repo.Overlay(commit, parent, paths)
	if err == nil {
		tree, err = p.Repo.Replay(ledger.Changes{Base: commit, Tree: tree}, onto)
	}
	if err == nil && tree == "" {
		tree, err = p.Repo.Overlay(onto, parent, paths)
	}
	if err != nil {
		return "", err
	}
	return p.Repo.Draft(tree, "without "+commit+"\n", onto)
}
