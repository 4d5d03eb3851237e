package git

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/rand"
	"crypto/sha1"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// withHeader returns an object as it is hashed and stored.
func withHeader(kind plumbing.ObjectType, content []byte) []byte {
	return append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
}

// store writes a tree or a commit without starting git, which has no hook or
// filter for those. It returns "" where git must do it after all, as when the
// owner has settings for how objects are written. Git then also words any failure.
func (r *Repo) store(kind plumbing.ObjectType, content []byte) string {
	settings, err := r.config()
	if err != nil || r.objectFormat != "sha1" || settings["core.sharedrepository"]+settings["core.fsync"]+settings["core.fsyncobjectfiles"] != "" {
		return ""
	}
	whole := withHeader(kind, content)
	hash := fmt.Sprintf("%x", sha1.Sum(whole))
	file := r.looseFile(hash)
	if now := time.Now(); os.Chtimes(file, now, now) == nil { // which keeps git gc from taking it
		if info, err := os.Lstat(file); err == nil { // the disk may round the time
			r.noteUnlanded(unlandedLine{Busy: periods{{info.ModTime(), info.ModTime()}}})
		}
		return hash
	}
	// Go-git's writer compresses hard, though a tree is mostly hashes, and its
	// folders shut the owner's group out.
	if r.objects.packer == nil {
		r.objects.packer, _ = zlib.NewWriterLevel(nil, zlib.NoCompression) // the level is valid
	}
	var packed bytes.Buffer
	r.objects.packer.Reset(&packed)
	_, err = r.objects.packer.Write(whole)
	draft := filepath.Join(filepath.Dir(file), "tmp_obj_"+rand.Text()) // git gc clears away any that a kill leaves
	if cmp.Or(err, r.objects.packer.Close(), os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(draft, packed.Bytes(), 0o444)) != nil || os.Rename(draft, file) != nil {
		os.Remove(draft)
		return ""
	}
	if kind == plumbing.TreeObject {
		r.MarkUnlanded(hash)
	}
	return hash
}

// storeEncoded is store for one of go-git's objects.
func (r *Repo) storeEncoded(o object.Object) string {
	var encoded plumbing.MemoryObject
	if o.Encode(&encoded) != nil {
		return ""
	}
	reader, _ := encoded.Reader() // neither can fail in memory
	content, _ := io.ReadAll(reader)
	return r.store(o.Type(), content)
}

// storeTree stores one folder's entries.
func (r *Repo) storeTree(entries []entry) (hash string, err error) {
	var tree object.Tree
	for _, e := range entries {
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: e.name, Mode: e.mode, Hash: plumbing.NewHash(e.hash)})
	}
	if hash = r.storeEncoded(&tree); hash == "" {
		var lines strings.Builder
		for _, e := range entries {
			fmt.Fprintf(&lines, "%o %s %s\t%s\x00", uint32(e.mode), e.kind(), e.hash, e.name)
		}
		// A partial clone need not fetch the files to list them.
		if hash, err = r.runStoring(call{args: []string{"mktree", "-z", "--missing"}, stdin: lines.String()}); err != nil {
			return "", err
		}
		hash = strings.TrimSpace(hash)
	}
	trees.put(hash, entries)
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

// sortKey is what git sorts a tree's entries by.
func (e entry) sortKey() string {
	if e.isTree() {
		return e.name + "/"
	}
	return e.name
}

// edits gives files, by path, new entries. One with no hash removes the file.
type edits map[string]entry

// editTree returns a tree with the edits made.
func (r *Repo) editTree(treeish string, changes edits) (string, error) {
	if c, ok := commits.get(treeish); ok && len(changes) == 0 {
		return c.tree, nil
	}
	entries, err := r.editedEntries(treeish, changes)
	if err != nil {
		return "", err
	}
	return r.storeTree(entries)
}

func (r *Repo) editedEntries(treeish string, changes edits) ([]entry, error) {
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
		switch entries, err := r.editedEntries(byName[name].subtree(), inner); {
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
	return slices.SortedFunc(maps.Values(byName), func(a, b entry) int { return strings.Compare(a.sortKey(), b.sortKey()) }), nil
}
