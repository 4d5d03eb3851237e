package git

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"kelix/loop/branch"
	"kelix/loop/guard"
	"kelix/planning"
)

// Code identifies a tree's content outside the plan's folder, and outside those of
// the other projects that have run in this clone.
func (r *Repo) Code(treeish string) (string, error) {
	sum := sha256.New()
	err := r.hashCode(sum, treeish, "", r.planFolders())
	return hex.EncodeToString(sum.Sum(nil)), err
}

func (r *Repo) hashCode(sum hash.Hash, treeish, dir string, plans []string) error {
	entries, err := r.entries(treeish)
	for _, e := range entries {
		switch {
		case err != nil || e.name == planning.Folder && slices.Contains(plans, dir+e.name):
		case e.isTree() && slices.ContainsFunc(plans, func(plan string) bool { return strings.HasPrefix(plan, dir+e.name+"/") }):
			err = r.hashCode(sum, e.hash, dir+e.name+"/", plans)
		default:
			sum.Write(append(e.mode.Bytes(), e.hash+dir+e.name+"\x00"...))
		}
	}
	return err
}

// find returns the entry at a path; its hash is "" if there is none.
func (r *Repo) find(treeish, file string) (entry, error) {
	found := entry{hash: treeish, mode: filemode.Dir}
	for name := range strings.SplitSeq(r.fromTop(file), "/") {
		if !found.isTree() {
			return entry{}, nil
		}
		entries, err := r.entries(found.hash)
		i := slices.IndexFunc(entries, func(e entry) bool { return e.name == name })
		if err != nil || i < 0 {
			return entry{}, err
		}
		found = entries[i]
	}
	return found, nil
}

// Tracks reports whether a tree has a path.
func (r *Repo) Tracks(treeish, file string) (bool, error) {
	e, err := r.find(treeish, file)
	return e.hash != "", err
}

// File returns a file's text, if the tree has it.
func (r *Repo) File(treeish, file string) (text string, found bool, err error) {
	e, err := r.find(treeish, file)
	if err != nil || !e.isFile() {
		return "", false, err
	}
	if text, err = r.blob(e.hash, branch.LargestFile); errors.Is(err, errTooLarge) {
		err = branch.TooLarge(file)
	}
	return text, true, err
}

func (e entry) isFile() bool { return e.mode.IsRegular() || e.mode == filemode.Executable }

// Mentions reports whether any file of a tree holds a text, which it keeps off
// the command line.
func (r *Repo) Mentions(treeish, text string) (bool, error) {
	_, err := r.run(call{args: []string{"grep", "--quiet", "--fixed-strings", "-f", "-", treeish, "--"}, stdin: text})
	if exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Mentioning lists the text files of a tree that hold any of the words.
func (r *Repo) Mentioning(treeish string, words []string) ([]string, error) {
	out, err := r.run(call{args: []string{"grep", "-z", "-l", "-I", "-w", "--fixed-strings", "-f", "-", treeish, "--"}, stdin: strings.Join(words, "\n")})
	if exitedWith(err, 1) {
		return nil, nil
	}
	files := splitNUL(out)
	for i := range files {
		files[i] = r.FromRoot(strings.TrimPrefix(files[i], treeish+":"))
	}
	return files, err
}

// Overlay returns a tree with some paths as another has them.
func (r *Repo) Overlay(treeish, other string, paths []string) (string, error) {
	updates := edits{}
	for _, file := range paths {
		e, err := r.find(other, file)
		if err != nil {
			return "", err
		}
		if e.isTree() {
			e = entry{}
		}
		updates[r.fromTop(file)] = e
	}
	return r.editTree(treeish, updates)
}

// WithFiles returns a tree in which some files have other texts.
func (r *Repo) WithFiles(treeish string, texts map[string]string) (string, error) {
	updates := edits{}
	for file, text := range texts {
		e, err := r.find(treeish, file)
		if err != nil {
			return "", err
		}
		if !e.isFile() {
			e.mode = filemode.Regular
		}
		hash, err := r.runStoring(call{args: []string{"hash-object", "-w", "--no-filters", "--stdin"}, stdin: text})
		if err != nil {
			return "", err
		}
		updates[r.fromTop(file)] = entry{hash: strings.TrimSpace(hash), mode: e.mode}
	}
	return r.editTree(treeish, updates)
}

// Untracked reports whether the checkout has a file that is neither committed
// nor ignored.
func (r *Repo) Untracked(file string) (bool, error) {
	if !filepath.IsLocal(r.fromTop(file)) || !exists(path.Join(r.Root, file)) {
		return false, nil
	}
	ignored, err := r.ignored([]string{file})
	return len(ignored) == 0, err
}

// Ignores reports whether the checkout's rules are known to ignore a path.
func (r *Repo) Ignores(file string) bool {
	ignored, _ := r.ignored([]string{file}) // git has no answer for a path behind a link
	return len(ignored) > 0
}

func (r *Repo) ignored(paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	out, err := r.run(call{args: []string{"check-ignore", "-z", "--stdin"}, dir: r.Root, stdin: strings.Join(paths, "\x00")})
	if exitedWith(err, 1) {
		return nil, nil
	}
	return splitNUL(out), err
}

// Changes lists the paths that differ between two trees.
func (r *Repo) Changes(from, to string) ([]guard.Change, error) {
	changes, err := r.Compare(from, to)
	deletes := slices.ContainsFunc(changes, func(c guard.Change) bool { return c.Deleted })
	adds := slices.ContainsFunc(changes, func(c guard.Change) bool { return c.Added })
	renamed := map[string]string{}
	if err == nil && deletes && adds {
		var out string
		out, err = r.run(call{args: []string{"diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", from, to}})
		for rename := range slices.Chunk(splitNUL(out), 3) {
			renamed[rename[1]] = rename[2]
		}
	}
	for i, change := range changes {
		changes[i].Path, changes[i].RenamedTo = r.FromRoot(change.Path), r.FromRoot(renamed[change.Path])
	}
	return changes, err
}

// Compare is Changes with paths from the top, and without the search for renames.
func (r *Repo) Compare(from, to string) (changes []guard.Change, err error) {
	files, err := r.changedFiles(from, to)
	for _, f := range files {
		changes = append(changes, guard.Change{
			Path: f.path, Added: f.from.hash == "", Deleted: f.to.hash == "", Nested: f.from.mode == filemode.Submodule || f.to.mode == filemode.Submodule,
			LinksOut: r.linksOut(to, f.path, f.to) && !r.linksOut(from, f.path, f.from),
		})
	}
	return changes, err
}

// Added lists the files that only the second tree has, other than those that have moved unchanged.
func (r *Repo) Added(from, to string) (added []string, err error) {
	files, err := r.changedFiles(from, to)
	gone := map[string]bool{}
	for _, f := range files {
		if f.to.hash == "" {
			gone[f.from.hash] = true
		}
	}
	for _, f := range files {
		if f.from.hash == "" && !gone[f.to.hash] {
			added = append(added, r.FromRoot(f.path))
		}
	}
	return added, err
}

// Names lists a folder of a tree.
func (r *Repo) Names(treeish, dir string) (names []string, err error) {
	folder := entry{hash: treeish, mode: filemode.Dir}
	if r.fromTop(dir) != "." {
		folder, err = r.find(treeish, dir)
	}
	entries, listErr := r.entries(folder.subtree())
	for _, e := range entries {
		names = append(names, e.name)
	}
	return names, cmp.Or(err, listErr)
}

// compare goes through two folders side by side, in git's order.
func (r *Repo) compare(dir, from, to string, changes *[]fileChange) error {
	before, beforeErr := r.entries(from)
	after, afterErr := r.entries(to)
	err := cmp.Or(beforeErr, afterErr)
	for err == nil && len(before)+len(after) > 0 {
		var was, is entry
		switch {
		case len(after) == 0 || len(before) > 0 && before[0] != after[0] && before[0].sortKey() < after[0].sortKey():
			was, before = before[0], before[1:]
		case len(before) == 0 || before[0] != after[0] && before[0].sortKey() > after[0].sortKey():
			is, after = after[0], after[1:]
		default:
			was, is, before, after = before[0], after[0], before[1:], after[1:]
		}
		switch name := cmp.Or(was.name, is.name); {
		case was == is:
		case was.isTree() || is.isTree():
			err = r.compare(path.Join(dir, name), was.hash, is.hash, changes)
		default:
			*changes = append(*changes, fileChange{path.Join(dir, name), entry{hash: was.hash, mode: was.mode}, entry{hash: is.hash, mode: is.mode}})
		}
	}
	return err
}

func (e entry) subtree() string {
	if e.isTree() {
		return e.hash
	}
	return ""
}
