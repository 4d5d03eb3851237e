package worktree

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kelix/loop/shell"
	"kelix/loop/site"
)

// lockFiles decide what a set-up installs. The manifests are among them, for
// projects that keep no lock file.
var lockFiles = []string{
	"*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", "npm-shrinkwrap.json", "package.json",
	"go.sum", "go.mod", "requirements*.txt", "requirements/*.txt", "constraints*.txt", "pyproject.toml", "Package.resolved", ".gitmodules",
}

// setupRecord is what the worktree's last set-up ran on, and what it left.
type setupRecord struct {
	Inputs string   `json:"inputs"`
	Copied []string `json:"copied"`
	// If anything in Made is gone, the set-up runs again.
	Made []string `json:"made"`
	// Extra and Folders are what it made that git does not ignore.
	Extra   []string `json:"extra"`
	Folders []string `json:"folders"`
}

func (w *Worktree) setupFile() string { return filepath.Join(w.home, "setup.json") }

func (w *Worktree) lastSetup() setupRecord {
	var record setupRecord
	if data, err := os.ReadFile(w.setupFile()); err != nil || json.Unmarshal(data, &record) != nil {
		return setupRecord{}
	}
	return record
}

// copyAndSetUp adds what the tree alone does not have: the owner's ignored files,
// and whatever the set-up makes.
func (w *Worktree) copyAndSetUp(state site.WorktreeState, last setupRecord, setup func() error) error {
	w.extra = nil
	if len(state.Copy) == 0 && len(state.Setup) == 0 && last.Inputs == "" {
		return nil
	}
	copied, err := w.copyFromOwner(state, last.Copied)
	if err != nil {
		return err
	}
	locks, err := w.index.Fingerprint(slices.Concat(lockFiles, shell.Scripts(state.Setup...)))
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(w.inner)) {
		locks += w.inner[path].tree
	}
	inputs := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", state.Setup, copied, locks)))
	isGone := func(name string) bool {
		if slices.Contains(last.Folders, name) && strings.HasSuffix(name, "/") {
			return os.MkdirAll(filepath.Join(w.top(), name), 0o777) != nil // a reset removes an empty one
		}
		_, err := os.Lstat(filepath.Join(w.top(), name))
		return err != nil
	}
	isTracked := func(name string) bool {
		tracked, err := w.repo.Tracks(state.Tree, w.repo.FromRoot(name))
		return tracked || err != nil
	}
	if inputs == last.Inputs && !slices.ContainsFunc(last.Made, isGone) && !slices.ContainsFunc(last.Extra, isTracked) {
		w.extra = last.Extra
		return nil
	}
	return w.runSetup(setupRecord{Inputs: inputs, Copied: copied}, setup)
}

func (w *Worktree) runSetup(record setupRecord, setup func() error) error {
	if err := os.RemoveAll(w.setupFile()); err != nil {
		return err
	}
	setupErr := setup()
	// A set-up may rewrite a lock file, and that is no part of the tree.
	if err := w.Restore(); err != nil {
		return err
	}
	var err error
	if record.Made, err = w.index.Untracked(); err != nil {
		return err
	}
	if record.Folders, record.Extra, err = w.index.Unignored(); err != nil {
		return err
	}
	// Naming files lets an agent add its own beside them, but an installed
	// package tree has too many for a command line.
	const mostFiles = 500
	if len(record.Extra) > mostFiles {
		record.Extra = record.Folders
	}
	record.Made, record.Extra = slices.DeleteFunc(record.Made, w.repo.InPlan), slices.DeleteFunc(record.Extra, w.repo.InPlan)
	if w.extra = record.Extra; setupErr != nil {
		return setupErr
	}
	if err := w.keepSetupInSubmodules(); err != nil {
		return err
	}
	return w.saveSetup(record)
}

func (w *Worktree) saveSetup(record setupRecord) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return os.WriteFile(w.setupFile(), data, 0o600)
}
