package git

import (
	"errors"
	"strings"
	"time"

	"kelix/loop/fault"
	"kelix/loop/ledger"
)

// Commit makes a commit, signed if the owner's are.
func (r *Repo) Commit(tree, message string, parents ...string) (string, error) {
	settings, err := r.config()
	if err != nil || !isTrue(settings["commit.gpgsign"]) {
		return r.Draft(tree, message, parents...)
	}
	hash, err := r.commitTree("-S", tree, message, parents)
	if exit, ok := errors.AsType[*exitError](err); ok {
		return "", fault.New(fault.Setup, "git could not sign the commit",
			"make the key usable without a prompt, or turn off commit.gpgSign; finished work is kept for the next run").With(exit.Stderr)
	}
	return hash, err
}

// Draft makes an unsigned commit.
func (r *Repo) Draft(tree, message string, parents ...string) (string, error) {
	return r.commitTree("--no-gpg-sign", tree, message, parents)
}

func (r *Repo) commitTree(signing, tree, message string, parents []string) (string, error) {
	// Nobody may be there to type a passphrase.
	const longestSigning = 2 * time.Minute
	name, email, err := r.identity()
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", signing, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	config := []string{"user.name=" + name, "user.email=" + email, "i18n.commitEncoding=UTF-8"}
	return r.line(call{args: args, stdin: message, config: config, timeout: longestSigning})
}

// Merge merges two commits without touching any working tree.
func (r *Repo) Merge(ours, theirs string) (tree string, conflicts []string, err error) {
	const usageError = 129
	out, err := r.run(call{args: []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs}})
	fields := splitNUL(out)
	switch {
	case exitedWith(err, usageError):
		return "", nil, fault.New(fault.Setup, "this git cannot merge without a working tree", "install git "+oldestGit+" or later")
	case len(fields) == 0:
		return "", nil, err
	case err != nil && len(fields) == 1:
		fields = append(fields, "a renamed folder") // a conflict that is in no one file
	}
	return strings.TrimSpace(fields[0]), fields[1:], nil
}

// Replay returns the tree of onto with the changes made, or "" if they conflict.
func (r *Repo) Replay(changes ledger.Changes, onto string) (string, error) {
	if onto == changes.Base {
		return changes.Tree, nil
	}
	ontoTree, err := r.Tree(onto)
	if err != nil {
		return "", err
	}
	// Both sides get the base as their parent, since onto may not descend from it.
	var sides [2]string
	for i, tree := range []string{ontoTree, changes.Tree} {
		if sides[i], err = r.Draft(tree, "replay", changes.Base); err != nil {
			return "", err
		}
	}
	tree, conflicts, err := r.Merge(sides[0], sides[1])
	if len(conflicts) > 0 {
		return "", nil
	}
	return tree, err
}

// Tidy lets git pack the repository if that is due, as its own commands do.
func (r *Repo) Tidy() {
	// Nothing depends on it, and git keeps its own log of a failure.
	_, _ = r.run(call{args: []string{"-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false", "maintenance", "run", "--auto", "--quiet"}, plain: true, writes: true})
}
