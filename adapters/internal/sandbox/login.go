package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"kelix/loop/fault"
)

// login is a file of the owner's, and an agent's copy of it.
type login struct {
	state  *os.Root
	name   string // of the copy, in the state
	owners string
	// record is a file that no command can reach. It has the owner's login as of the last sync, and so tells who has
	// changed what. Times cannot: the owner may bring back an older file, or change another entry after a renewal.
	record string
}

// sync writes back what the agent has renewed, and hands it what the owner has changed.
// Whatever else it has put in its copy stays there until the next run.
func (l login) sync(isBeforeRun bool) error {
	if err := os.MkdirAll(filepath.Dir(l.record), 0o700); err != nil {
		return err
	}
	lock := flock.New(l.record + ".lock") // all workers and all runs in the project share the copy
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	owners, err := readLogin(os.OpenFile, l.owners)
	if errors.Is(err, fs.ErrNotExist) && isBeforeRun {
		return cmp.Or(l.state.RemoveAll(l.name), os.RemoveAll(l.record)) // the owner has logged out
	} else if err != nil {
		return nil // an agent says so itself if it needs a login
	}
	recorded, _ := os.ReadFile(l.record) // without it, the owner's counts
	copied, unreadable := readLogin(l.state.OpenFile, l.name)
	current := withRenewal(owners, recorded, copied)
	if !bytes.Equal(current, owners) {
		if err := l.writeBack(current); err != nil {
			return fault.New(fault.Setup, "the agent has renewed its login, which cannot be written back to "+l.owners+": "+err.Error(),
				"let kelix write that file; the renewed login is kept until then")
		}
	}
	if !bytes.Equal(current, copied) && (isBeforeRun || unreadable != nil || !bytes.Equal(owners, recorded)) {
		if err := putFile(l.state, l.name, current, 0o600); err != nil {
			return err
		}
	}
	if bytes.Equal(current, recorded) {
		return nil
	}
	return os.WriteFile(l.record, current, 0o600)
}

func (l login) writeBack(text []byte) error {
	target, err := filepath.EvalSymlinks(l.owners)
	if err != nil {
		return err
	}
	err = renameio.WriteFile(target, text, 0o600)
	// A file that is mounted by itself, as into a container, can be written but not replaced.
	if errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.EXDEV) || errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission) {
		return os.WriteFile(target, text, 0o600)
	}
	return err
}

type opener func(name string, flag int, mode fs.FileMode) (*os.File, error)

// readLogin waits for a program that is writing the file in place. Its new tokens would be lost if the file were replaced now.
func readLogin(open opener, name string) ([]byte, error) {
	const longestWrite = time.Second
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		text, changed, err := readRegular(open, name)
		if err != nil || !isHalfWritten(text) || max(time.Since(changed), time.Since(start)) > longestWrite {
			return text, err
		}
	}
}

func readRegular(open opener, name string) (text []byte, changed time.Time, err error) {
	const largest = 1 << 20
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, changed, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, changed, fs.ErrInvalid
	}
	text, err = io.ReadAll(io.LimitReader(file, largest))
	return text, info.ModTime(), err
}
