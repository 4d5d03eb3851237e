package worktree

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// WithInstructions runs an agent with the owner's local instruction files in place, by their
// paths from the top. They are there for no longer, so no snapshot, hook or check meets them.
// A nil worktree gets none.
func (w *Worktree) WithInstructions(files map[string][]byte, runAgent func() error) (err error) {
	if w == nil || len(files) == 0 {
		return runAgent()
	}
	root, err := os.OpenRoot(w.top())
	if err != nil {
		return cmp.Or(w.Lost(), err)
	}
	defer root.Close()
	made := w.lastSetup().Made
	for name, text := range files {
		tracked, trackErr := w.repo.Tracks(w.tree, w.repo.FromRoot(name))
		if trackErr != nil {
			return trackErr
		}
		_, missing := root.Lstat(name)
		isFromSetup := missing == nil && slices.ContainsFunc(made, func(entry string) bool { return strings.HasPrefix(name, entry) })
		// The tree may have a file or a link where the checkout has a folder.
		if tracked || isFromSetup || missing != nil && !errors.Is(missing, fs.ErrNotExist) || w.repo.InPlan(name) {
			continue
		}
		defer func() { err = cmp.Or(err, w.removeInstructions(root, name, text)) }()
		// A run that was killed may have left an older copy.
		if err := cmp.Or(root.MkdirAll(path.Dir(name), 0o777), root.RemoveAll(name), root.WriteFile(name, text, 0o666)); err != nil {
			return err
		}
	}
	return runAgent()
}

// removeInstructions also finds a file that the agent has moved with its folder.
func (w *Worktree) removeInstructions(root *os.Root, name string, text []byte) error {
	if _, err := root.Lstat(name); err == nil {
		return root.RemoveAll(name)
	}
	return fs.WalkDir(root.FS(), ".", func(found string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() || entry.Name() != path.Base(name) {
			return nil
		}
		moved, _ := root.ReadFile(found) // git cannot take in what cannot be read
		if tracked, err := w.repo.Tracks(w.tree, w.repo.FromRoot(found)); err != nil || tracked || !bytes.Equal(moved, text) {
			return err
		}
		return root.Remove(found)
	})
}
