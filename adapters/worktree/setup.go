package worktree

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kelix/loop"
	"kelix/loop/shell"
	"kelix/planning"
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
	Made   []string `json:"made"`  // if any of these is gone, it runs again
	Extra  []string `json:"extra"` // those that git does not ignore
}

func (w *Worktree) setupFile() string { return filepath.Join(w.home, "setup.json") }

func (w *Worktree) lastSetup() setupRecord {
	var record setupRecord
	if data, err := os.ReadFile(w.setupFile()); err != nil || json.Unmarshal(data, &record) != nil {
		return setupRecord{}
	}
	return record
}

// furnish adds what the tree alone does not have: the owner's ignored files,
// and whatever the set-up makes.
func (w *Worktree) furnish(state loop.WorktreeState, last setupRecord, setup func() error) error {
	w.extra = nil
	if len(state.Copy) == 0 && len(state.Setup) == 0 && last.Inputs == "" {
		return nil
	}
	copied, err := w.copyFromOwner(state)
	if err != nil {
		return err
	}
	locks, err := w.index.Fingerprint(slices.Concat(lockFiles, shell.Scripts(state.Setup...)))
	if err != nil {
		return err
	}
	inputs := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", state.Setup, copied, locks)))
	isGone := func(name string) bool {
		_, err := os.Lstat(filepath.Join(w.Dir(), name))
		return err != nil
	}
	if inputs == last.Inputs && !slices.ContainsFunc(last.Made, isGone) {
		w.extra = last.Extra
		return nil
	}
	return w.runSetup(state, inputs, setup)
}

func (w *Worktree) runSetup(state loop.WorktreeState, inputs string, setup func() error) error {
	if err := os.RemoveAll(w.setupFile()); err != nil {
		return err
	}
	setupErr := setup()
	// A set-up may rewrite a lock file, and that is no part of the tree.
	if err := w.index.Checkout(state.Tree); err != nil {
		return err
	}
	record := setupRecord{Inputs: inputs}
	var err error
	if record.Made, err = w.index.Untracked(true); err != nil {
		return err
	}
	if record.Extra, err = w.index.Untracked(false); err != nil {
		return err
	}
	inPlan := func(name string) bool { return strings.HasPrefix(name, planning.Folder+"/") }
	record.Made, record.Extra = slices.DeleteFunc(record.Made, inPlan), slices.DeleteFunc(record.Extra, inPlan)
	if w.extra = record.Extra; setupErr != nil {
		return setupErr
	}
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return os.WriteFile(w.setupFile(), data, 0o600)
}

// copyFromOwner brings over the files that [git] copy names and the tree does
// not have, and returns their paths.
func (w *Worktree) copyFromOwner(state loop.WorktreeState) (copied []string, err error) {
	root, err := os.OpenRoot(w.Dir())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	owner := os.DirFS(w.repo.Root)
	for _, glob := range state.Copy {
		matches, err := doublestar.Glob(owner, strings.Trim(path.Clean(glob), "/"), doublestar.WithNoFollow())
		for i := 0; err == nil && i < len(matches); i++ {
			err = fs.WalkDir(owner, matches[i], func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() || slices.Contains(strings.Split(name, "/"), ".git") {
					return err
				}
				if tracked, err := w.repo.Tracks(state.Tree, name); err != nil || tracked {
					return err
				}
				copied = append(copied, name)
				return w.copyIn(root, name, entry)
			})
		}
		if err != nil {
			return nil, fmt.Errorf("copying %s into the worktree: %w", glob, err)
		}
	}
	return copied, nil
}

// copyIn goes through the root, so that no link in the tree leads it elsewhere.
func (w *Worktree) copyIn(root *os.Root, name string, entry fs.DirEntry) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	from := filepath.Join(w.repo.Root, name)
	switch {
	case entry.Type().IsRegular():
		return copyFile(from, filepath.Join(w.Dir(), name))
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return root.Symlink(target, name)
	}
	return nil
}
