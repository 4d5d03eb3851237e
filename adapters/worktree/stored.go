package worktree

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"kelix/adapters/git"
)

// removedPrefix marks a folder that is on its way out.
const removedPrefix = "removed."

// Stored is a worktree as a run has left it on the disk.
type Stored struct {
	Dir string
	// Worker is what follows the dash in its name. It is "" for the first local worker.
	Worker string
	// Unused is set if nothing has prepared it for a week.
	Unused bool
}

// List returns a project's worktrees. It creates nothing.
func List(location git.Location) []Stored {
	const week = 7 * 24 * time.Hour
	all, err := StateFolder()
	if err != nil {
		return nil // then none was ever made
	}
	var found []Stored
	own := projectFolder(all, location)
	entries, _ := os.ReadDir(own) // what cannot be listed cannot be removed
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.IsDir() {
			_, worker, _ := strings.Cut(entry.Name(), "-")
			isUnused := time.Since(info.ModTime()).Abs() > week || strings.HasPrefix(entry.Name(), removedPrefix)
			found = append(found, Stored{filepath.Join(own, entry.Name()), worker, isUnused})
		}
	}
	return found
}

// Remove removes the worktree. The caller holds the lock that its users take.
func (s Stored) Remove() error {
	// Half of one would pass for a worktree whose set-up has run.
	aside := filepath.Join(filepath.Dir(s.Dir), removedPrefix+strings.TrimPrefix(filepath.Base(s.Dir), removedPrefix))
	if aside != s.Dir {
		if err := cmp.Or(removeAll(aside), os.Rename(s.Dir, aside)); err != nil {
			return err
		}
	}
	return removeAll(aside)
}

// markUsed keeps a stored folder from counting as unused.
func markUsed(dir string) error {
	now := time.Now()
	return os.Chtimes(dir, now, now)
}
