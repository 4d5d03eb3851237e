package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"kelix/adapters/git"
	"kelix/adapters/proc"
	"kelix/adapters/worktree"
	"kelix/loop/site"
)

const (
	lockFile   = "lock"
	recordFile = "processes"
)

// workerSlot is what one worker has to itself on its machine, beside the cache that
// all workers of a repository share there. A later worker takes it over.
type workerSlot struct {
	name       string
	dir        string
	cache      *git.Cache
	supervisor *proc.Supervisor
	shell      site.Shell // runs all of the project's code
	lock       *flock.Flock
	endRecord  func()
}

func takeSlot(ctx context.Context, o openRequest) (*workerSlot, error) {
	home, err := worktree.Home("")
	if err != nil {
		return nil, err
	}
	// Nodes often share a home folder, but not their processes or their locks.
	host, _ := os.Hostname()
	node := filepath.Join(home, "workers", cmp.Or(host, "localhost"))
	s := &workerSlot{}
	err = withFolderLock(ctx, node, func() error {
		endLeftovers(node)
		return s.claim(filepath.Join(node, o.Origin.ID), o.Worker)
	})
	if err != nil {
		return nil, err
	}
	err = s.withCacheLock(ctx, func() (err error) {
		cacheDir, root := filepath.Join(filepath.Dir(s.dir), "cache.git"), filepath.Join(s.dir, "copies", o.Origin.Name)
		if s.cache, err = git.OpenCache(cacheDir, root, o.Origin, s.supervisor.Uninterruptible()); err == nil {
			s.cache.Tidy()
		}
		return err
	})
	if err == nil {
		err = s.removeUnusedWorktrees(ctx, node)
	}
	if err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

// endLeftovers ends what killed workers left running, in any repository.
func endLeftovers(node string) {
	records, _ := fs.Glob(os.DirFS(node), "*/*/"+recordFile) // the pattern is valid
	for _, record := range records {
		dead := &workerSlot{dir: filepath.Join(node, filepath.Dir(record))}
		if free, _ := dead.tryLock(); free { // whoever needs that slot hears what is wrong with it
			dead.release()
		}
	}
}

// removeUnusedWorktrees does so for the repository's free slots.
func (s *workerSlot) removeUnusedWorktrees(ctx context.Context, node string) error {
	for _, stored := range worktree.List(s.cache.Location) {
		if !stored.Unused {
			continue
		}
		// In the node's turn, no worker that starts takes the slot for occupied.
		err := withFolderLock(ctx, node, func() error {
			other := &workerSlot{dir: filepath.Join(filepath.Dir(s.dir), stored.Worker)}
			if free, _ := other.tryLock(); free { // whoever needs that slot hears what is wrong with it
				_ = stored.Remove() // the next worker tries again
				other.release()
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// claim prefers the slot of the worker's number, whose set-up ran with that
// number. A worker that was given up may still be in it.
func (s *workerSlot) claim(repository string, worker int) error {
	s.name = strconv.Itoa(worker)
	for spare := 2; ; spare++ {
		s.dir = filepath.Join(repository, s.name)
		if free, err := s.tryLock(); free || err != nil {
			return err
		}
		s.name = fmt.Sprintf("%d.%d", worker, spare)
	}
}

func (s *workerSlot) tryLock() (free bool, err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return false, err
	}
	s.lock = flock.New(filepath.Join(s.dir, lockFile))
	if free, err = s.lock.TryLock(); !free {
		return false, err
	}
	s.supervisor = proc.NewSupervisor(filepath.Join(s.dir, recordFile))
	s.shell = s.supervisor
	if _, s.endRecord, err = s.supervisor.Recover(); err != nil {
		s.lock.Close()
	}
	return err == nil, err
}

func (s *workerSlot) release() {
	s.endRecord()
	s.lock.Close()
}

// withCacheLock keeps the other workers from changing the cache meanwhile. So of
// several that start together, only the first asks for the history.
func (s *workerSlot) withCacheLock(ctx context.Context, do func() error) error {
	return withFolderLock(ctx, filepath.Dir(s.dir), do)
}

func withFolderLock(ctx context.Context, dir string, do func() error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	return do()
}
