package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"kelix/adapters/git"
)

// IgnoredSince starts to look for the files that were written since a time and that the last
// snapshot lacks, other than the set-up's. It returns a function that waits for them.
func (w *Worktree) IgnoredSince(since time.Time, skipFolder func(dir string) bool) func() []string {
	const tick = 10 * time.Millisecond // files are stamped by a clock that lags this much
	found, top, location, index, until := make(chan []string, 1), w.top(), w.repo.Location, w.index, time.Now()
	go func() {
		var files []string
		defer func() { found <- files }()
		tracked, err := index.Paths()
		if err != nil {
			return // the snapshot has just read it, and its next use says what is wrong
		}
		made := w.lastSetup().Made
		has := func(sorted []string, name string) bool { _, ok := slices.BinarySearch(sorted, name); return ok }
		isSkipped := func(dir string) bool {
			next, _ := slices.BinarySearch(tracked, dir+"/")
			holdsTracked := next < len(tracked) && len(tracked[next]) > len(dir) && tracked[next][:len(dir)+1] == dir+"/"
			return !holdsTracked && (has(made, dir+"/") || skipFolder(location.FromRoot(dir)))
		}
		git.WalkFiles(top, "", isSkipped, func(name string) {
			if has(tracked, name) || has(made, name) {
				return
			}
			if info, err := os.Lstat(filepath.Join(top, name)); err == nil && info.ModTime().After(since.Add(-tick)) && info.ModTime().Before(until) {
				files = append(files, location.FromRoot(name))
			}
		})
	}()
	return func() []string { return <-found }
}
