// Package checkout reads and writes the plan's files in the owner's working
// copy, where an editor may be saving them at the same moment.
package checkout

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/planning"
)

// Checkout is the owner's working copy.
type Checkout struct {
	Root string // with no link in it
	// Scratch is a folder for files in the making, where git status does not look.
	Scratch string
	// Exclude has git ignore a path.
	Exclude func(path string) error
}

// Read returns the plan's folder.
func (c Checkout) Read() (branch.Files, error) {
	files := branch.Files{}
	err := c.readFolder("", files)
	files.Decode()
	return files, err
}

func (c Checkout) readFolder(dir string, files branch.Files) error {
	const deepest = 8 // links inside the repository can make a loop
	resolved, err := c.resolve(path.Join(planning.Folder, dir))
	if errors.Is(err, fs.ErrNotExist) || strings.Count(dir, "/") > deepest {
		return nil
	}
	if err != nil {
		return err
	}
	if info, err := os.Stat(resolved); err == nil && !info.IsDir() {
		return refuse(path.Join(planning.Folder, dir), "this is not a folder", "move it away, then run kelix init")
	}
	entries, err := os.ReadDir(resolved)
	if err != nil {
		return refuse(path.Join(planning.Folder, dir), "cannot read the folder: "+cause(err), "mend its permissions")
	}
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); branch.IsPlanFile(name) {
			if err := c.readEntry(name, files); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c Checkout) readEntry(name string, files branch.Files) error {
	essential := branch.IsEssential(name)
	if info, err := os.Stat(filepath.Join(c.Root, planning.Path(name))); err == nil && info.IsDir() && !essential {
		err := c.readFolder(name, files)
		if top, _, _ := strings.Cut(name, "/"); slices.Contains([]string{"phases", "prompts", "archive", "memory"}, top) {
			return err
		}
		return nil // nothing in it is essential
	}
	file, err := c.read(planning.Path(name), branch.SizeLimit(name))
	if err == nil {
		files[name] = file
	}
	if !essential || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// File returns the text of a file, by its path from the root.
func (c Checkout) File(name string) (text string, found bool, err error) {
	file, err := c.read(name, branch.LargestFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", false, nil
	}
	return file.Text, err == nil, err
}

// resolve follows links, as long as they stay among the project's files.
func (c Checkout) resolve(name string) (string, error) {
	const hint = "put a regular file of this repository in its place"
	full := filepath.Join(c.Root, name)
	resolved, err := filepath.EvalSymlinks(full)
	if info, statErr := os.Lstat(full); err != nil && statErr == nil && info.Mode().Type() == fs.ModeSymlink {
		return "", refuse(name, "this is a link that leads nowhere", hint)
	}
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(c.Root, resolved)
	if err != nil || !filepath.IsLocal(relative) || strings.HasPrefix(relative+"/", ".git/") {
		return "", refuse(name, "this is a link that leads out of the repository", hint)
	}
	return resolved, nil
}

func (c Checkout) read(name string, limit int64) (branch.File, error) {
	resolved, err := c.resolve(name)
	if err != nil {
		return branch.File{}, err
	}
	if info, err := os.Stat(resolved); err == nil && !info.Mode().IsRegular() {
		return branch.File{}, refuse(name, "this is "+kindOf(info)+", not a regular file", "put a text file in its place")
	} else if err == nil && info.Size() > limit {
		return branch.File{}, branch.TooLarge(name)
	}
	file, err := readWhenSaved(resolved, limit)
	if errors.Is(err, fs.ErrPermission) {
		err = refuse(name, "cannot read the file: "+cause(err), "mend its permissions")
	}
	return file, err
}

// readWhenSaved reads a file once no editor is in the middle of writing it.
func readWhenSaved(path string, limit int64) (branch.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return branch.File{}, err
	}
	defer file.Close()
	defer awaitWriters(file)()
	info, err := file.Stat()
	if err != nil {
		return branch.File{}, err
	}
	var text strings.Builder
	text.Grow(int(min(info.Size(), limit)))
	_, err = io.Copy(&text, io.LimitReader(file, limit+1))
	return branch.File{Text: text.String(), Executable: info.Mode()&0o100 != 0}, err
}

func kindOf(info fs.FileInfo) string {
	switch info.Mode().Type() {
	case fs.ModeDir:
		return "a directory"
	case fs.ModeNamedPipe:
		return "a FIFO"
	default:
		return "a device or a socket"
	}
}

func refuse(name, what, hint string) error {
	return fault.New(fault.Owner, fmt.Sprintf("%s: %s", name, what), hint)
}

func cause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}

// Glob lists the paths from the root that fit a pattern, also those that lead out of it.
func (c Checkout) Glob(pattern string) (paths []string) {
	root := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(c.Root)
	matches, _ := filepath.Glob(filepath.Join(root, pattern)) // what is no pattern fits nothing
	for _, match := range matches {
		if relative, err := filepath.Rel(c.Root, match); err == nil {
			paths = append(paths, relative)
		}
	}
	return paths
}
