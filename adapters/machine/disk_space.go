package machine

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"kelix/adapters/worktree"
	"kelix/loop/fault"
)

// Room returns a fault if a place where a run writes is full or read-only, or if
// files may hardly be written. Its text has no figure that changes, so that cron
// mails it once.
func (m Machine) Room() error {
	const thenGoesOn = "; the next run goes on, and no attempt was charged"
	if allowsOnlySmallFiles() {
		return fault.New(fault.Setup, "the limit on a file's size is under 1 MB", "raise the limit (ulimit -f)"+thenGoesOn)
	}
	home, err := worktree.Home(m.Repo.Top)
	if err != nil {
		return err
	}
	for _, place := range []struct {
		what, dir, orElse string
		mustWrite         bool
	}{
		{"the repository", m.Repo.CommonDir, "", true},
		{"the checkout", m.Repo.Top, "", false},
		{"kelix's local folder", m.Repo.LocalDir(), "", false},
		{"the state folder", home, ", or set XDG_STATE_HOME", true},
		{"the temporary folder", os.TempDir(), ", or set TMPDIR", false},
	} {
		switch err := unix.Access(place.dir, unix.W_OK); {
		case err != nil && place.mustWrite:
			return fault.New(fault.Setup, fmt.Sprintf("cannot write to %s, %s: %v", place.what, place.dir, err), "make it writable"+place.orElse+thenGoesOn)
		case err == nil && isFull(place.dir):
			return fault.New(fault.Setup, fmt.Sprintf("the disk of %s, %s, is full", place.what, place.dir), "free some space"+place.orElse+thenGoesOn)
		}
	}
	return nil
}

// allowsOnlySmallFiles reports a limit under which agents and checks would fail too.
func allowsOnlySmallFiles() bool {
	const least = 1 << 20
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && limit.Cur < least
}

// isFull leaves a margin, since a program that meets a full disk removes what
// it was writing. A file system that gives no totals is never full.
func isFull(dir string) bool {
	const leastBytes, leastFiles = 8 << 20, 64
	var info unix.Statfs_t
	if unix.Statfs(dir, &info) != nil {
		return false
	}
	return info.Blocks > 0 && info.Bavail*uint64(info.Bsize) < leastBytes || info.Files > 0 && info.Ffree < leastFiles
}
