package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"kelix/loop/fault"
)

// awaitTurn keeps two projects from landing at once. Git moves the files before
// the branch, so the loser's would stay behind, staged.
func (r *Repo) awaitTurn() (release func(), err error) {
	dir := filepath.Join(r.SharedDir(), projects)
	if r.Prefix == "" && !exists(dir) {
		return func() {}, nil
	}
	lock := flock.New(dir + ".lock")
	return func() { _ = lock.Close() }, cmp.Or(os.MkdirAll(dir, 0o777), lock.Lock()) // it ends with the process anyway
}

// projectKey names the subfolder whose review branch it is. The root's have none.
func projectKey(branch string) string { return "branch." + branch + ".kelixproject" }

// requireOwn refuses another project's review branch, whose work would be
// reviewed and merged as this one's.
func (r *Repo) requireOwn(branch string, settings map[string]string) error {
	owner := settings[projectKey(branch)]
	if settings[baseKey(branch)] == "" || owner == r.Prefix {
		return nil
	}
	return fault.New(fault.Setup, fmt.Sprintf("%s is the review branch of the project in %s", branch, cmp.Or(owner, "the repository's root")), "name another with --branch or [git] branch")
}
