package store

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const prunedFile = "pruned"

// LastPruned is the zero time for a store that never was.
func (s Store) LastPruned() time.Time {
	info, err := os.Stat(s.path(prunedFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Prune removes the transcripts from before a time, and the oldest of the rest
// above a size, and halves a journal that has grown large. What it cannot
// remove, it meets again next time.
func (s Store) Prune(before time.Time, room int64) {
	type transcript struct {
		path string
		fs.FileInfo
	}
	var all []transcript
	_ = filepath.WalkDir(s.path(transcriptsDir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				all = append(all, transcript{path, info})
			}
		}
		return nil
	})
	slices.SortFunc(all, func(a, b transcript) int { return b.ModTime().Compare(a.ModTime()) })
	for _, t := range all {
		if room -= t.Size(); room < 0 || t.ModTime().Before(before) {
			os.Remove(t.path)
			os.Remove(filepath.Dir(t.path)) // only if that was its last
		}
	}
	s.trimJournal()
	_ = os.WriteFile(s.path(prunedFile), []byte(time.Now().UTC().Format(time.RFC3339)+"\n"), 0o666)
}

func (s Store) trimJournal() {
	const largest = 16 << 20
	if info, err := os.Stat(s.path(journalFile)); err != nil || info.Size() <= largest {
		return
	}
	if data, err := os.ReadFile(s.path(journalFile)); err == nil {
		_, newer, _ := bytes.Cut(last(data, largest/2), []byte("\n"))
		_ = replace(s.path(journalFile), newer)
	}
}
