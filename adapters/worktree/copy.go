package worktree

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kelix/loop/fault"
	"kelix/loop/site"
)

// copyFromOwner brings over the files that [git] copy names and the tree does
// not have, in place of the earlier copies, and returns their paths.
func (w *Worktree) copyFromOwner(state site.WorktreeState, earlier []string) (copied []string, err error) {
	root, err := os.OpenRoot(w.Dir())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, name := range earlier {
		if tracked, err := w.repo.Tracks(state.Tree, name); err == nil && !tracked {
			_ = root.Remove(name) // it may be gone already
		}
	}
	err = WalkCopies(w.repo.Root, state.Copy, func(name string, entry fs.DirEntry) error {
		if tracked, err := w.repo.Tracks(state.Tree, name); err != nil || tracked {
			return err
		}
		copied = append(copied, name)
		return w.copyIn(root, name, entry)
	})
	return copied, err
}

// ReadCopies returns the texts of the small files that the globs of [git] copy name and a tree does not have.
func (w *Worktree) ReadCopies(treeish string, globs []string, skip func(name string) bool) (map[string]string, error) {
	const largest = 64 << 10
	texts := map[string]string{}
	return texts, WalkCopies(w.repo.Root, globs, func(name string, _ fs.DirEntry) error {
		if tracked, err := w.repo.Tracks(treeish, name); err != nil || tracked || skip(name) {
			return err
		}
		file := filepath.Join(w.repo.Root, name)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
			return nil //nolint:nilerr // a link may lead nowhere
		}
		data, err := os.ReadFile(file)
		texts[name] = string(data)
		return err
	})
}

// WalkCopies visits the files of a checkout that the globs of [git] copy name.
func WalkCopies(checkout string, globs []string, visit func(name string, entry fs.DirEntry) error) error {
	owner := os.DirFS(checkout)
	for _, glob := range globs {
		matches, err := doublestar.Glob(owner, strings.Trim(path.Clean(glob), "/"), doublestar.WithNoFollow())
		for i := 0; err == nil && i < len(matches); i++ {
			err = fs.WalkDir(owner, matches[i], func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() || slices.Contains(strings.Split(name, "/"), ".git") {
					return err
				}
				return visit(name, entry)
			})
		}
		if err != nil {
			return fault.New(fault.Setup, fmt.Sprintf("cannot copy %s into the worktree: %v", glob, err), "mend that, or take it out of [git] copy")
		}
	}
	return nil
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
