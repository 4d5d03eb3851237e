package git

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// store writes a tree or a commit without starting git, which has no hook or
// filter for those. It returns "" where git must do it after all, as when the
// owner has settings for how objects are written. Git then also words any failure.
func (r *Repo) store(encode func(plumbing.EncodedObject) error) string {
	settings, err := r.config()
	if err != nil || r.objects.storage == nil || settings["core.sharedrepository"]+settings["core.fsync"]+settings["core.fsyncobjectfiles"] != "" {
		return ""
	}
	var encoded plumbing.MemoryObject
	if encode(&encoded) != nil {
		return ""
	}
	hash := encoded.Hash().String()
	_ = os.Mkdir(filepath.Join(r.Objects(), hash[:2]), 0o777) // go-git's own would shut the owner's group out
	if _, err := r.objects.storage.SetEncodedObject(&encoded); err != nil {
		return ""
	}
	return hash
}

// storeTree stores one folder's entries.
func (r *Repo) storeTree(entries []entry) (hash string, err error) {
	var tree object.Tree
	for _, e := range entries {
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: e.name, Mode: e.mode, Hash: plumbing.NewHash(e.hash)})
	}
	if hash = r.store(tree.Encode); hash == "" {
		var lines strings.Builder
		for _, e := range entries {
			fmt.Fprintf(&lines, "%o %s %s\t%s\x00", uint32(e.mode), e.kind(), e.hash, e.name)
		}
		// A partial clone need not fetch the files to list them.
		if hash, err = r.line(call{args: []string{"mktree", "-z", "--missing"}, stdin: lines.String()}); err != nil {
			return "", err
		}
	}
	remember(r.objects.trees, hash, entries)
	return hash, nil
}

func (e entry) kind() plumbing.ObjectType {
	switch e.mode {
	case filemode.Dir:
		return plumbing.TreeObject
	case filemode.Submodule:
		return plumbing.CommitObject
	default:
		return plumbing.BlobObject
	}
}

// place is what git sorts a tree's entries by.
func (e entry) place() string {
	if e.isTree() {
		return e.name + "/"
	}
	return e.name
}

// edits gives files, by path, new entries. One with no hash removes the file.
type edits map[string]entry

// editTree returns a tree with the edits made.
func (r *Repo) editTree(treeish string, changes edits) (string, error) {
	if c, ok := r.objects.commits[treeish]; ok && len(changes) == 0 {
		return c.tree, nil
	}
	entries, err := r.edited(treeish, changes)
	if err != nil {
		return "", err
	}
	return r.storeTree(entries)
}

func (r *Repo) edited(treeish string, changes edits) ([]entry, error) {
	old, err := r.entries(treeish)
	if err != nil {
		return nil, err
	}
	byName, below := map[string]entry{}, map[string]edits{}
	for _, e := range old {
		byName[e.name] = e
	}
	for file, e := range changes {
		switch name, rest, isBelow := strings.Cut(file, "/"); {
		case isBelow && below[name] == nil:
			below[name] = edits{rest: e}
		case isBelow:
			below[name][rest] = e
		case e.hash != "":
			byName[name] = entry{name, e.hash, e.mode}
		case !byName[name].isTree():
			delete(byName, name)
		}
	}
	for name, inner := range below {
		switch entries, err := r.edited(byName[name].subtree(), inner); {
		case err != nil:
			return nil, err
		case len(entries) > 0:
			hash, err := r.storeTree(entries)
			if err != nil {
				return nil, err
			}
			byName[name] = entry{name, hash, filemode.Dir}
		case byName[name].isTree():
			delete(byName, name)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b entry) int { return strings.Compare(a.place(), b.place()) }), nil
}
