package worktree

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"kelix/adapters/checkout"
	"kelix/loop/branch"
	"kelix/planning"
)

type fileContent struct {
	text       string
	executable bool
}

// PutPlan makes the plan's folder hold these files and no others.
func (w *Worktree) PutPlan(files branch.Files) error {
	wanted := map[string]fileContent{}
	for name, file := range files {
		wanted[name] = fileContent{file.Text, file.Executable}
	}
	return syncFolder(filepath.Join(w.Dir(), planning.Folder), wanted)
}

// Plan returns the plan's folder as an agent has left it.
func (w *Worktree) Plan() (branch.Files, error) {
	root, err := filepath.EvalSymlinks(w.Dir())
	if err != nil {
		return nil, err
	}
	return checkout.Checkout{Root: root}.Read()
}

// syncFolder makes a folder hold exactly the wanted files; a name that ends in a
// slash is an empty folder. It follows no link that an agent may have left.
func syncFolder(dir string, wanted map[string]fileContent) error {
	folders := map[string]bool{".": true}
	for name := range wanted {
		for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
			folders[parent] = true
		}
	}
	present := map[string]bool{}
	err := filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		name := cmp.Or(strings.TrimPrefix(file[len(dir):], "/"), ".")
		want, isWanted := wanted[name]
		if err == nil && (entry.IsDir() && folders[name] || isWanted && updateInPlace(file, entry, want)) {
			present[name] = true
			return nil
		}
		present[name] = false
		if err := removeAll(file); err != nil || entry == nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	for name := range folders {
		if err == nil && !present[name] {
			err = os.MkdirAll(filepath.Join(dir, name), 0o777)
		}
	}
	for name, want := range wanted {
		if err == nil && !present[name] && !strings.HasSuffix(name, "/") {
			err = os.WriteFile(filepath.Join(dir, name), []byte(want.text), want.mode())
		}
	}
	return err
}

func (c fileContent) mode() fs.FileMode {
	if c.executable {
		return 0o777
	}
	return 0o666
}

// updateInPlace gives a file the wanted content in place, which costs a file system less
// than a new one does. It is false for one that has to be replaced, such as a
// link of either kind.
func updateInPlace(path string, entry fs.DirEntry, want fileContent) bool {
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() || (info.Mode()&0o100 != 0) != want.executable {
		return false
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || stat.Nlink != 1 {
		return false
	}
	if info.Size() == int64(len(want.text)) {
		if data, err := os.ReadFile(path); err == nil && string(data) == want.text {
			return true
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	_, err = file.WriteString(want.text)
	return cmp.Or(err, file.Truncate(int64(len(want.text))), file.Close()) == nil
}

// removeAll also removes read-only folders, such as Go's module cache has.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// Whatever cannot be made writable fails the second removal, which says so.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// copyFile keeps the time of change, by which build tools judge a file.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
