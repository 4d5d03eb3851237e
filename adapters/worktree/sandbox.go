package worktree

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"

	"kelix/adapters/internal/sandbox"
	"kelix/internal/testrunner"
	"kelix/loop/config"
	"kelix/loop/site"
	"kelix/planning"
)

// confinement is a worktree's sandbox.
type confinement struct {
	folder  string         // the project's part of it, beside the worktrees; "" if there is no sandbox
	shell   *sandbox.Shell // nil until it is opened
	opened  string         // what it was opened for
	warning string
}

// Shell returns what runs the project's code in a prepared worktree: the sandbox, if there is one.
func (w *Worktree) Shell() site.Shell {
	if w.box.folder == "" {
		return w.shell
	}
	return w.box.shell
}

var hasWarned atomic.Bool

// SandboxWarning says what the sandbox of a prepared worktree cannot do here. A process says it once.
func (w *Worktree) SandboxWarning() string {
	if w.box.warning == "" || hasWarned.Swap(true) {
		return ""
	}
	return w.box.warning
}

// sandboxFile names the sandbox whose commands have run in the worktree.
func (w *Worktree) sandboxFile() string { return filepath.Join(w.home, "sandbox") }

// recallSandbox is for a worktree that an earlier run has left.
func (w *Worktree) recallSandbox() error {
	name, _ := os.ReadFile(w.sandboxFile()) // without it there was none
	return w.useSandbox(string(name))
}

func (w *Worktree) useSandbox(folder string) (err error) {
	w.box.folder, w.box.opened, w.index = folder, "", w.repo.Index(w.top(), w.indexFile())
	if folder != "" {
		w.index, err = w.index.Distrusting()
	}
	return err
}

// chooseSandbox starts the worktree over if the sandbox is not its last one. The ignored files
// that a confined process has written, such as installed packages, must never run outside.
func (w *Worktree) chooseSandbox(settings config.Sandbox) error {
	found, warning, err := sandbox.Find(settings)
	folder := ""
	if w.box.warning = warning; found {
		if folder = "sandbox"; settings.IsForGuest {
			folder = "sandbox.guest"
		}
	}
	if err != nil || folder == w.box.folder {
		return err
	}
	w.clean = ""
	if err := removeAll(w.top()); err != nil {
		return err
	}
	return w.useSandbox(folder)
}

// markSandbox comes before any of its commands.
func (w *Worktree) markSandbox() error {
	if w.box.folder == "" || isFile(w.sandboxFile()) {
		return nil
	}
	w.box.opened = ""
	return os.WriteFile(w.sandboxFile(), []byte(w.box.folder), 0o600)
}

func (w *Worktree) openSandbox(settings config.Sandbox) (err error) {
	if w.box.folder == "" || w.at != "" {
		return nil
	}
	all := filepath.Dir(w.home)
	project, wanted := filepath.Join(all, w.box.folder), fmt.Sprint(settings, w.usedPaths())
	if markUsed(project) == nil && wanted == w.box.opened {
		return w.tidy()
	}
	index, err := os.ReadFile(w.indexFile())
	if err != nil {
		return err
	}
	repo := w.repo
	w.box.shell, err = sandbox.Open(w.shell, settings, sandbox.Place{
		Worktree: w.top(), Temp: w.tempFolder(), Project: project, Checkout: repo.Top,
		Private:  []string{repo.CommonDir, filepath.Dir(all)},
		Samples:  []string{filepath.Join(repo.Root, planning.Folder), filepath.Join(repo.CommonDir, "config"), repo.SharedDir(), w.indexFile()},
		Borrowed: w.borrowed(), Wrappers: filepath.Join(w.home, testrunner.SupportFolder), Hooks: w.hookPaths, Tidy: w.tidy,
		Has: func(name string) bool { return bytes.Contains(index, []byte(name+"\x00")) },
	})
	if err != nil {
		return err
	}
	w.box.opened = wanted
	return w.tidy()
}

func (w *Worktree) tempFolder() string { return filepath.Join(w.home, "tmp") }

func (w *Worktree) borrowed() []string {
	paths := w.repo.Borrowed()
	for _, inner := range w.inner {
		paths = append(paths, inner.borrowed()...)
	}
	return paths
}

func (w *Worktree) hookPaths() (paths []string) {
	for _, hook := range commitHooks {
		if file, _ := w.repo.Hook(hook[0]); file != "" { // RunHooks has met any error
			folder := filepath.Dir(file)
			if filepath.Base(folder) == "_" { // husky's, which start the scripts one folder up
				folder = filepath.Dir(folder)
			}
			paths = append(paths, folder, file)
		}
	}
	return paths
}

// usedPaths returns what kelix itself reads or writes in the worktree, from its top, each folder before what is in it.
func (w *Worktree) usedPaths() []string {
	plan := path.Join(w.repo.Prefix, planning.Folder)
	names := []string{messageFile, ".git/index", testrunner.ResultsFolder, plan + "/.gitignore", plan + "/prompt.md"}
	for at, inner := range w.inner {
		for _, name := range inner.usedPaths() {
			names = append(names, path.Join(at, name))
		}
	}
	used := map[string]bool{}
	for _, name := range names {
		for ; name != "."; name = path.Dir(name) {
			used[name] = true
		}
	}
	return slices.Sorted(maps.Keys(used))
}

// tidy empties the temporary folder, and removes the links by which a confined process could have kelix read or write outside.
func (w *Worktree) tidy() error {
	temporary, _ := os.ReadDir(w.tempFolder()) // it may have gone with the worktree
	for _, entry := range temporary {
		_ = removeAll(filepath.Join(w.tempFolder(), entry.Name())) // what stays does no harm
	}
	root, err := os.OpenRoot(w.top())
	if err != nil {
		return nil // then no link in it can be followed either
	}
	defer root.Close()
	removeIfUnsafe := func(name string) {
		if info, missing := root.Lstat(name); missing == nil && !info.IsDir() && !info.Mode().IsRegular() {
			_ = root.Chmod(path.Dir(name), 0o700) // the removal says if that was needed
			err = cmp.Or(err, root.Remove(name))
		}
	}
	for _, name := range w.usedPaths() {
		removeIfUnsafe(name)
	}
	_ = fs.WalkDir(root.FS(), testrunner.ResultsFolder, func(name string, _ fs.DirEntry, _ error) error { // it returns no error
		removeIfUnsafe(name)
		return nil
	})
	return err
}
