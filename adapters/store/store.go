// Package store keeps what is local to one clone, under git's common
// directory: the locks, the ledgers, the journal and the transcripts.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"kelix/adapters/internal/awake"
	"kelix/loop/fault"
	"kelix/loop/secret"
)

// Store is kelix's folder in a clone. Reading it creates nothing.
type Store struct {
	Dir string
	// Shared is the folder of all the clone's projects, if it is not Dir.
	Shared  string
	Secrets secret.Set
}

func (s Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.Dir}, parts...)...)
}

// format is that of all in the folder. A release that changes it says so in a file.
const format = 1

// CheckFormat refuses a folder that a newer kelix has taken over.
func (s Store) CheckFormat() error {
	data, _ := os.ReadFile(s.path("format")) // the first format has no such file
	if found, _ := strconv.Atoi(strings.TrimSpace(string(data))); found > format {
		return fault.Newer(s.Dir, found, format)
	}
	return nil
}

// lock returns nil if the lock is still held after the wait.
func (s Store) lock(name string, wait time.Duration) (unlock func(), err error) {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return nil, fault.New(fault.Setup, "cannot write to the repository: "+err.Error(), "run kelix as a user who can")
	}
	ctx, cancel := awake.WithTimeout(context.Background(), wait)
	defer cancel()
	file := flock.New(s.path(name), flock.SetPermissions(0o666))
	switch locked, err := file.TryLockContext(ctx, 10*time.Millisecond); {
	case locked:
		return func() { file.Close() }, nil
	case errors.Is(err, context.Canceled):
		return nil, nil
	default:
		return nil, fmt.Errorf("locking %s: %w", file.Path(), err)
	}
}

const runLock = "run.lock"

// LockRun returns nil if another run holds the lock. It waits a moment, since
// a status command holds the lock for as long as it takes to look at it.
func (s Store) LockRun() (unlock func(), err error) { return s.lock(runLock, 250*time.Millisecond) }

// Running reports whether a run holds the lock.
func (s Store) Running() bool {
	file := flock.New(s.path(runLock), flock.SetFlag(os.O_RDONLY))
	defer file.Close()
	free, err := file.TryRLock()
	return err == nil && !free
}

// LockPlan keeps other kelix processes from writing the plan or the branch. It is
// one for all the clone's projects: git moves a checkout's files before its branch,
// so of two landings at once, the loser's would stay behind, staged.
func (s Store) LockPlan() (unlock func(), err error) {
	return Store{Dir: cmp.Or(s.Shared, s.Dir)}.lockBriefly("plan.lock")
}

// lockBriefly takes a lock that nobody holds for long.
func (s Store) lockBriefly(name string) (unlock func(), err error) {
	if unlock, err = s.lock(name, time.Minute); unlock == nil && err == nil {
		err = fault.New(fault.Later, "another kelix command holds "+s.path(name), "try again")
	}
	return unlock, err
}

func replace(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

func appendTo(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}
