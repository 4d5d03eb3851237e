package git

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Git does not say who stored an object, so kelix lists those that it was the
// first to store, until they land. No other is ever deleted. A line that is lost
// therefore costs only space, until git's own gc takes it back.

const unlandedFile = "unlanded.jsonl"

// unlandedLine is one line of that list.
type unlandedLine struct {
	Added objectStamps `json:"added,omitempty"`
	// Busy lists when kelix was storing objects. Git touches one that it would have
	// stored again, so a touch at any other time is someone else's use of it.
	Busy periods `json:"busy,omitempty"`
	// PackUses has the last touches of packs before kelix's own could hide them.
	PackUses  []time.Time `json:"pack_uses,omitempty"`
	Landed    string      `json:"landed,omitempty"`
	Forgotten []string    `json:"forgotten,omitempty"`
}

// objectStamp describes a loose object's file.
type objectStamp struct {
	Touched time.Time `json:"touched"`
	// Bytes is 0 for the trees and commits that kelix makes itself. Successful work
	// leaves those behind too, and must not bring on a search of the repository.
	Bytes int64 `json:"bytes,omitempty"`
}

type objectStamps map[string]objectStamp // by hash

func (s objectStamps) has(hash string) bool {
	_, found := s[hash]
	return found
}

func (s objectStamps) bytes() (sum int64) {
	for _, stamp := range s {
		sum += stamp.Bytes
	}
	return sum
}

type period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

type periods []period

func (all periods) include(t time.Time) bool {
	return slices.ContainsFunc(all, func(p period) bool { return !t.Before(p.From) && !t.After(p.To) })
}

func (r *Repo) looseFile(hash string) string { return filepath.Join(r.Objects(), hash[:2], hash[2:]) }

// withUnlanded gives a function the list's path, and keeps other processes from it.
func (r *Repo) withUnlanded(use func(path string) error) error {
	lock := flock.New(filepath.Join(r.SharedDir(), "unlanded.lock"), flock.SetPermissions(0o666))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return err
	}
	return use(filepath.Join(r.SharedDir(), unlandedFile))
}

// noteUnlanded adds a line. It does nothing in a repository that no run has
// locked, such as a submodule or a worker's cache.
func (r *Repo) noteUnlanded(line unlandedLine) {
	text, _ := json.Marshal(line) // it holds nothing that JSON lacks
	_ = r.withUnlanded(func(path string) error {
		file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
		if err != nil {
			return err
		}
		_, err = file.Write(append([]byte("\n"), text...))
		return cmp.Or(err, file.Close())
	})
}

// MarkUnlanded lets a commit that was just made be deleted once nothing needs it.
func (r *Repo) MarkUnlanded(hash string) {
	if !fullHash().MatchString(hash) {
		return
	}
	if info, err := os.Lstat(r.looseFile(hash)); err == nil {
		r.noteUnlanded(unlandedLine{Added: objectStamps{hash: {Touched: info.ModTime()}}})
	}
}

// MarkLanded makes a commit and its files the owner's, whatever becomes of the branch.
func (r *Repo) MarkLanded(commit string) { r.noteUnlanded(unlandedLine{Landed: commit}) }

// isWithinAnHour says for how long after someone's use of a pack its objects are left alone.
func isWithinAnHour(t time.Time) bool { return time.Since(t).Abs() < time.Hour }

// readUnlanded returns the list as one line, having dropped from it what has landed, what
// someone else has used, and what was last stored before a time.
func (r *Repo) readUnlanded(before time.Time) (list unlandedLine, err error) {
	err = r.withUnlanded(func(path string) error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		list = r.replayUnlanded(data)
		objects := list.Added
		for hash, stamp := range objects {
			if info, err := os.Lstat(r.looseFile(hash)); err == nil && !info.ModTime().Equal(stamp.Touched) {
				if stamp.Touched = info.ModTime(); !list.Busy.include(stamp.Touched) {
					delete(objects, hash)
					continue
				}
			}
			if objects[hash] = stamp; stamp.Touched.Before(before) {
				delete(objects, hash)
			}
		}
		list.PackUses = slices.DeleteFunc(list.PackUses, func(t time.Time) bool { return !isWithinAnHour(t) || list.Busy.include(t) })
		list.Busy = slices.DeleteFunc(list.Busy, func(p period) bool { return !isWithinAnHour(p.To) })
		text, _ := json.Marshal(list) // it holds nothing that JSON lacks
		// A full disk must not stop what frees it, and the old lines say the same.
		_ = renameio.WriteFile(path, text, 0o666, renameio.WithTempDir(r.SharedDir()))
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return list, err
}

func (r *Repo) replayUnlanded(data []byte) unlandedLine {
	objects := objectStamps{}
	list := unlandedLine{Added: objects}
	for text := range bytes.Lines(data) {
		var line unlandedLine
		if json.Unmarshal(text, &line) != nil {
			continue
		}
		for hash, stamp := range line.Added {
			if fullHash().MatchString(hash) {
				objects[hash] = stamp
			}
		}
		for _, hash := range line.Forgotten {
			delete(objects, hash)
		}
		if objects.has(line.Landed) {
			delete(objects, line.Landed)
			tree, _ := r.Tree(line.Landed) // git may have pruned it since
			r.forgetTree(objects, tree)
		}
		list.Busy, list.PackUses = append(list.Busy, line.Busy...), append(list.PackUses, line.PackUses...)
	}
	return list
}

// forgetTree takes a tree and its files off the list.
func (r *Repo) forgetTree(objects objectStamps, tree string) {
	if !objects.has(tree) {
		return
	}
	delete(objects, tree)
	entries, _ := r.entries(tree) // what stays listed by mistake is found in use later
	for _, e := range entries {
		if e.isTree() {
			r.forgetTree(objects, e.hash)
		}
		delete(objects, e.hash)
	}
}
