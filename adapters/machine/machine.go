// Package machine examines the computer for the doctor.
package machine

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"kelix/adapters/git"
	"kelix/adapters/worktree"
	"kelix/loop/fault"
	"kelix/loop/project"
)

// Machine is the computer that a repository is on.
type Machine struct {
	Repo    *git.Repo
	Version string // of this kelix
}

// Git returns git's version, and a fault if it is too old.
func (m Machine) Git() (string, error) { return m.Repo.Version() }

// Space says how much is free for the repository and for its worktrees.
func (m Machine) Space() (string, error) {
	const leastMB = 200
	home, err := worktree.Home(m.Repo.Top)
	if err != nil {
		return "", err
	}
	var free []string
	for _, dir := range []string{m.Repo.CommonDir, home} {
		var info unix.Statfs_t
		if err := cmp.Or(unix.Statfs(dir, &info), unix.Access(dir, unix.W_OK)); err != nil {
			return "", fault.New(fault.Setup, fmt.Sprintf("cannot write to %s: %v", dir, err), "run kelix as a user who can")
		}
		megabytes := info.Bavail * uint64(info.Bsize) >> 20
		if megabytes < leastMB {
			return "", fault.New(fault.Setup, fmt.Sprintf("only %d MB are free at %s", megabytes, dir), "free some space; XDG_STATE_HOME moves the worktrees")
		}
		free = append(free, fmt.Sprintf("%.1f GB", float64(megabytes)/1024))
	}
	return fmt.Sprintf("%s free for the repository, %s for worktrees", free[0], free[1]), nil
}

// Leftovers finds the locks and drafts that dead processes left, and the
// worktrees of repositories that are gone.
func (m Machine) Leftovers() []project.Leftover {
	// A commit whose message is still being written holds git's lock too.
	const staleAfter = time.Hour
	var found []project.Leftover
	for dir, globs := range map[string][]string{
		m.Repo.GitDir:                           {"index.lock", "HEAD.lock"},
		filepath.Join(m.Repo.CommonDir, "refs"): {"heads/**/*.lock", "kelix/**/*.lock"},
		m.Repo.LocalDir():                       {".draft-*"},
	} {
		names, _ := doublestar.Glob(os.DirFS(dir), "{"+strings.Join(globs, ",")+"}") // the patterns are valid
		for _, name := range names {
			path := filepath.Join(dir, name)
			if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()).Abs() > staleAfter {
				found = append(found, project.Leftover{What: path + " has been there for over an hour", Clear: func() error { return os.Remove(path) }})
			}
		}
	}
	if home, err := worktree.Home(m.Repo.Top); err == nil { // Space names the error
		found = append(found, worktree.Abandoned(home)...)
	}
	slices.SortFunc(found, func(a, b project.Leftover) int { return strings.Compare(a.What, b.What) })
	return found
}

// SpareWorktrees finds the project's worktrees that no run has used for a week,
// and those of the workers beyond a number. The caller holds the run lock.
func (m Machine) SpareWorktrees(workers int) []project.Leftover {
	var found []project.Leftover
	for _, stored := range worktree.List(m.Repo.Location) {
		if worker, _ := strconv.Atoi(stored.Worker); stored.Unused || worker > workers { // 0 for the first
			found = append(found, project.Leftover{What: stored.Dir, Clear: stored.Remove})
		}
	}
	return found
}
