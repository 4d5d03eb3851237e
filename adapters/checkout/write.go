package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"kelix/internal/savedtext"
	"kelix/loop/branch"
	"kelix/planning"
)

// Write replaces, in one step, a file that only the runner writes.
func (c Checkout) Write(name, text string) error {
	return c.writeViaTemp(planning.Path(name), text, false, os.Rename)
}

// Replace replaces a file that the owner writes too, in one step and only if it
// still has the old text. A save that comes in between is kept, and so is the encoding.
func (c Checkout) Replace(name, old, text string) error {
	if old == "" {
		if err := c.makeFolders(path.Dir(name)); err != nil {
			return err
		}
	}
	saved, _ := c.read(planning.Path(name), branch.LargestFile) // ReplaceFile meets any lasting error too
	if now, encoding := savedtext.Decode(saved.Text); now == old {
		if old = saved.Text; text != "" {
			text = encoding.Encode(text)
		}
	}
	err := c.ReplaceFile(planning.Path(name), old, text)
	if err == nil && text == "" && path.Dir(name) != "." {
		_ = syscall.Rmdir(filepath.Join(c.Root, planning.Path(path.Dir(name)))) // only an empty one goes
	}
	return err
}

// makeFolders makes a folder inside the plan's, through no link that leads out.
func (c Checkout) makeFolders(dir string) error {
	if dir == "." {
		return nil
	}
	if err := c.makeFolders(path.Dir(dir)); err != nil {
		return err
	}
	parent, err := c.resolve(path.Join(planning.Folder, path.Dir(dir)))
	if err == nil {
		err = os.Mkdir(filepath.Join(parent, path.Base(dir)), 0o777)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// ReplaceFile is Replace for a path from the root.
func (c Checkout) ReplaceFile(name, old, text string) error {
	return c.writeViaTemp(name, text, true, func(temp, target string) error {
		now, err := readWhenSaved(target, branch.LargestFile)
		switch {
		case errors.Is(err, fs.ErrNotExist) && old == "":
			return os.Rename(temp, target)
		case errors.Is(err, fs.ErrNotExist) || err == nil && now.Text != old:
			return branch.ErrMoved
		case err != nil:
			return err
		case text == "":
			return os.Remove(target)
		}
		return swapIn(temp, target, old, text)
	})
}

// swapIn exchanges the temporary file with the target, and so gets to see what it
// replaced: comparing first and renaming then would lose a save in between.
func swapIn(temp, target, old, text string) error {
	switch err := swapFiles(temp, target); {
	case errors.Is(err, fs.ErrNotExist):
		return branch.ErrMoved
	case errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL):
		return os.Rename(temp, target) // as on NFS
	case err != nil:
		return err
	}
	if replaced, err := readWhenSaved(temp, branch.LargestFile); err == nil && replaced.Text == old {
		return nil
	}
	if err := swapFiles(temp, target); err != nil {
		return err
	}
	return cmp.Or(keepLateSave(temp, target, text), branch.ErrMoved)
}

// keepLateSave rescues a second save, made in the moment when the temporary file stood
// in the target's place.
func keepLateSave(temp, target, text string) error {
	withdrawn, err := readWhenSaved(temp, branch.LargestFile)
	if err != nil || withdrawn.Text == text {
		return err
	}
	appended, isAppend := strings.CutPrefix(withdrawn.Text, text)
	if !isAppend {
		return os.Rename(temp, target)
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(appended)
	return cmp.Or(err, file.Close())
}

// writeViaTemp writes a temporary copy of a plan file and has place put it there.
func (c Checkout) writeViaTemp(name, text string, durable bool, place func(temp, target string) error) error {
	target, err := c.resolve(name)
	if errors.Is(err, fs.ErrNotExist) {
		var dir string
		dir, err = c.resolve(filepath.Dir(name))
		target = filepath.Join(dir, filepath.Base(name))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return branch.ErrMoved
	}
	try := func(dir string) error {
		temp := filepath.Join(dir, fmt.Sprintf(".draft-%d", os.Getpid()))
		defer os.Remove(temp)
		if err := writeTemp(temp, text, target, durable); err != nil {
			return err
		}
		return place(temp, target)
	}
	if err == nil {
		err = os.MkdirAll(c.Scratch, 0o777)
	}
	if err == nil {
		err = try(c.Scratch)
	}
	if errors.Is(err, syscall.EXDEV) {
		err = try(filepath.Dir(target))
	}
	if err != nil && !errors.Is(err, branch.ErrMoved) {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return err
}

// writeTemp gives the temporary file the permissions and the owner of its target.
func writeTemp(temp, text, target string, durable bool) error {
	file, err := os.Create(temp)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if info, statErr := os.Stat(target); statErr == nil {
		err = cmp.Or(err, file.Chmod(info.Mode().Perm()))
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = file.Chown(int(stat.Uid), int(stat.Gid)) // only root may, and only root needs to
		}
	}
	if durable && err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}
