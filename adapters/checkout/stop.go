package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"kelix/loop/fault"
	"kelix/planning"
)

// Stopped reports whether the owner has asked runs to stop.
func (c Checkout) Stopped() bool {
	_, err := os.Lstat(filepath.Join(c.Root, planning.Path(planning.StopFile)))
	return err == nil
}

// SetStopped makes or removes the stop file.
func (c Checkout) SetStopped(stopped bool) error {
	dir, err := c.resolve(planning.Folder)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.Setup, "there is no "+planning.Folder+" folder in this checkout", "run kelix init")
	}
	if err != nil || stopped == c.Stopped() {
		return err
	}
	file := filepath.Join(dir, planning.StopFile)
	if !stopped {
		return os.Remove(file)
	}
	if err := c.Exclude(planning.Path(planning.StopFile)); err != nil {
		return err
	}
	return os.WriteFile(file, []byte("kelix does no work while this file is here; kelix resume removes it.\n"), 0o666)
}
