package git

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/ledger"
)

// Merge merges two commits without touching any working tree.
func (r *Repo) Merge(ours, theirs string) (tree string, conflicts []string, err error) {
	const usageError = 129
	out, err := r.runStoring(call{args: []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs}})
	fields := splitNUL(out)
	switch {
	case exitedWith(err, usageError):
		return "", nil, fault.New(fault.Setup, "this git cannot merge without a working tree", "install git "+oldestGit+" or later")
	case len(fields) == 0:
		return "", nil, err
	case err != nil && len(fields) == 1:
		fields = append(fields, "a renamed folder") // a conflict that is in no one file
	}
	for _, file := range fields[1:] {
		conflicts = append(conflicts, r.FromRoot(file))
	}
	return strings.TrimSpace(fields[0]), conflicts, nil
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

// MergeText merges three versions of a text line by line, and keeps both
// sides' lines where they conflict.
func (r *Repo) MergeText(ancestor, ours, theirs string) (string, error) {
	dir, err := os.MkdirTemp("", "kelix-merge-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--stdout", "--union"}
	for i, text := range []string{ours, ancestor, theirs} {
		args = append(args, filepath.Join(dir, strconv.Itoa(i)))
		if err := os.WriteFile(args[len(args)-1], []byte(strings.ReplaceAll(text, "\r\n", "\n")), 0o600); err != nil {
			return "", err
		}
	}
	return r.run(call{args: args})
}
