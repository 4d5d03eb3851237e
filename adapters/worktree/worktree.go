// Package worktree keeps the private copies of the repository in which agents
// and checks run. They are reused, so that ignored build caches survive.
package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"kelix/adapters/git"
	"kelix/loop/guard"
	"kelix/loop/site"
)

// Worktree is one private copy.
type Worktree struct {
	repo  *git.Repo
	shell site.Shell
	name  string

	home    string               // holds the copy and the runner's records of it; "" until first used
	at      string               // for a submodule, where it is in the outer worktree
	inner   map[string]*Worktree // the submodules, by path
	index   git.Index
	box     confinement
	warming sync.WaitGroup
	// clean is the tree that the copy is known to hold with nothing else but
	// ignored files, which saves a reset. It is "" while anything may run there.
	clean string
	tree  string      // as last prepared
	given os.FileInfo // the clone's own index, as it was handed over
	extra []string    // what set-up and copying made that git does not ignore

	hasPython, tracksBytecode bool
}

// New returns the worktree of a name. It touches nothing until it is prepared.
func New(repo *git.Repo, shell site.Shell, name string) *Worktree {
	return &Worktree{repo: repo, shell: shell, name: name}
}

// top is named like the checkout, since some tools take a project's name from there.
func (w *Worktree) top() string {
	return cmp.Or(w.at, filepath.Join(w.home, "tree", filepath.Base(w.repo.Top)))
}

// Dir returns the project's folder in a prepared worktree.
func (w *Worktree) Dir() string { return filepath.Join(w.top(), w.repo.Prefix) }

// Home returns the folder of the runner's records of a prepared worktree. It is removed with that.
func (w *Worktree) Home() string { return w.home }

func (w *Worktree) indexFile() string { return filepath.Join(w.home, "index") }

// Warm starts, in the background, the part of Prepare that takes as long as
// the repository is large: finding out what was left in the worktree.
func (w *Worktree) Warm(tree string) {
	w.Wait()
	if w.locate() != nil {
		return // Prepare says why
	}
	w.clean = ""
	w.warming.Go(func() {
		keep := w.lastSetup().Extra
		if w.tree != "" && w.index.Untouched(keep) {
			w.clean = w.tree
		} else if w.reset(tree, keep) == nil {
			w.clean = tree
		}
	})
}

// Wait waits for what Warm started.
func (w *Worktree) Wait() { w.warming.Wait() }

// Prepare puts the worktree in a state, from whatever state it was left in.
func (w *Worktree) Prepare(state site.WorktreeState, setup func() error) error {
	w.Wait()
	if err := w.locate(); err != nil {
		return err
	}
	if w.at == "" { // a submodule has the outer worktree's
		if err := w.chooseSandbox(state.Sandbox); err != nil {
			return err
		}
	}
	from := w.clean
	w.clean = ""
	if !w.advance(from, state.Tree) {
		if err := w.reset(state.Tree, w.lastSetup().Extra); err != nil {
			return fmt.Errorf("preparing the worktree %s: %w", w.top(), err)
		}
	}
	w.tree = state.Tree
	// Git has no folder for a project of which nothing is committed yet.
	if err := cmp.Or(w.renewClone(state), w.fillSubmodules(), w.dropStaleBytecode(true), os.MkdirAll(w.Dir(), 0o777)); err != nil {
		return err
	}
	if err := cmp.Or(w.markSandbox(), w.openSandbox(state.Sandbox)); err != nil {
		return err
	}
	return w.copyAndSetUp(state, w.lastSetup(), setup)
}

// advance takes a worktree that is known to be clean to another tree by
// writing only what differs, and reports whether that would do.
func (w *Worktree) advance(from, to string) bool {
	if from == "" || !w.isIntact() {
		return false
	}
	if from == to {
		return true
	}
	// A file that is no longer ignored, a nested repository, or old line ends would stay behind.
	changes, err := w.repo.Compare(from, to)
	leavesFiles := slices.ContainsFunc(changes, func(c guard.Change) bool {
		return c.Nested || path.Base(c.Path) == ".gitignore" || path.Base(c.Path) == git.AttributesFile
	})
	return err == nil && !leavesFiles && w.index.Advance(from, to, changes) == nil
}

func (w *Worktree) isIntact() bool {
	info, err := os.Lstat(w.top())
	return err == nil && info.IsDir() && isFile(w.indexFile())
}

func (w *Worktree) reset(tree string, keep []string) error {
	w.tree = ""
	if w.isIntact() && w.index.Checkout(tree) == nil && w.index.Clean(keep) == nil {
		return nil
	}
	// It holds nothing of value, so whatever is wrong, starting over mends it.
	if err := cmp.Or(removeAll(w.top()), removeAll(w.home)); err != nil {
		return err
	}
	if err := cmp.Or(os.MkdirAll(w.home, 0o700), os.MkdirAll(w.top(), 0o700)); err != nil {
		return err
	}
	return w.index.Checkout(tree)
}

// Restore undoes changes to the prepared tree's files.
func (w *Worktree) Restore() error {
	err := cmp.Or(w.index.Checkout(w.tree), w.dropStaleBytecode(false))
	for _, inner := range w.inner {
		err = cmp.Or(err, inner.Restore())
	}
	if err != nil {
		return cmp.Or(w.Lost(), err)
	}
	return nil
}

// Lost is an error if a prepared worktree has been deleted with the runner's
// records, which is more than an agent does to its own folder.
func (w *Worktree) Lost() error {
	if isFile(w.indexFile()) {
		return nil
	}
	return &site.LostError{Cause: "the worktree " + w.Dir() + " was deleted"}
}

func (w *Worktree) cloneIndexFile() string { return filepath.Join(w.top(), ".git", "index") }

// renewClone replaces the .git folder that agents, hooks and checks see.
func (w *Worktree) renewClone(state site.WorktreeState) error {
	files, err := w.repo.CloneFiles(state.Branch, state.Head)
	if err != nil {
		return err
	}
	index, err := os.ReadFile(w.indexFile())
	if err != nil {
		return err
	}
	w.notePython(index)
	if w.box.folder != "" { // Git LFS writes even to look at a file, and finds the owner's objects through the alternates
		files["config"] += "[lfs]\n\tstorage = lfs\n"
	}
	wanted := map[string]fileContent{"index": {text: string(index)}}
	for name, text := range files {
		wanted[name] = fileContent{text: text}
	}
	if err := syncFolder(filepath.Join(w.top(), ".git"), wanted); err != nil {
		return err
	}
	// Git judges what an index knows by its time of change.
	info, err := os.Stat(w.indexFile())
	if err == nil {
		err = os.Chtimes(w.cloneIndexFile(), info.ModTime(), info.ModTime())
	}
	if err != nil {
		return err
	}
	w.given, err = os.Lstat(w.cloneIndexFile())
	return err
}

// staged reports whether anything has written the clone's own index.
func (w *Worktree) staged() bool {
	now, err := os.Lstat(w.cloneIndexFile())
	return err == nil && now.Mode().IsRegular() && (!os.SameFile(now, w.given) || !now.ModTime().Equal(w.given.ModTime()))
}

// Snapshot returns the tree of all that is in the worktree.
func (w *Worktree) Snapshot() (tree string, err error) {
	if err := w.Lost(); err != nil {
		return "", err
	}
	if info, err := os.Lstat(w.top()); err != nil || !info.IsDir() {
		return "", errors.New("the working directory is gone")
	}
	if err := w.index.AddAll(w.extra); err != nil {
		return "", err
	}
	if w.staged() {
		if err := w.index.FollowIgnored(w.cloneIndexFile()); err != nil {
			return "", err
		}
	}
	if w.clean, err = w.index.WriteTree(w.tree); err != nil {
		return "", err
	}
	return w.clean, w.refuseSubmoduleWork(w.clean)
}
