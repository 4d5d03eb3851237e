package git

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kelix/loop/branch"
)

// Advance fast-forwards a branch, and the checkout that is on it, if it is
// still at from. If it fails, the checkout is as it was.
func (r *Repo) Advance(name, from, to string) error {
	checkout, err := r.checkoutOf(name)
	if err == nil && checkout == nil { // the owner may be switching to it
		if err = r.awaitOwner(switchesBranch, time.Now()); err == nil {
			checkout, err = r.checkoutOf(name)
		}
	}
	if err != nil {
		return err
	}
	if checkout == nil || from == "" {
		return r.moveWithoutCheckout(name, from, to)
	}
	changes, err := r.changedFiles(from, to)
	if err != nil {
		return err
	}
	// Git's own merge will not do: it reads the index before it locks it, and so can drop
	// what the owner has just staged, and it changes the files before it locks the branch.
	move, update := branchMove{name, from, to}, []string{"-m", "-u", "--no-recurse-submodules", from, to}
	if checkout.seemsFreeOfOverlap(changes) {
		err := checkout.transact(move, update, func(t *transaction) error { return t.updateFiles(changes) })
		if _, isRefused := errors.AsType[*branch.OverlapError](err); !isRefused {
			return err
		}
	}
	return checkout.transact(move, update, func(t *transaction) error {
		if err := t.draft().checkOverlap(name, changes); err != nil {
			return err
		}
		return t.updateFiles(changes)
	})
}

// Move sets a branch, if it is still at from. A checkout that is on it has the
// change staged, and its files are left alone.
func (r *Repo) Move(name, from, to string) error {
	if current, err := r.CheckedOut(); err != nil {
		return err
	} else if current != name || from == "" {
		return r.move(name, from, to, "kelix")
	}
	changes, err := r.changedFiles(from, to)
	if err != nil {
		return err
	}
	return r.transact(branchMove{name, from, to}, nil, func(t *transaction) error {
		if err := t.draft().stage(newVersions(changes)); err != nil {
			return err
		}
		if !t.land() {
			return t.failure("update-ref")
		}
		return nil
	})
}

func (t *transaction) updateFiles(changes []fileChange) error {
	before := map[string]fs.FileInfo{}
	for _, change := range changes {
		before[change.path], _ = os.Lstat(filepath.Join(t.repo.Top, change.path)) // nil for one that is not there
	}
	if t.land() {
		return nil
	}
	if refused := explainRefusal(t.stderr); refused != nil {
		return refused // git has written nothing
	}
	t.restoreFiles(changes, before)
	return t.failure("read-tree")
}

// restoreFiles undoes what a failed update wrote. It takes for git's work only a file that
// is gone, has the new version or is named in the error, since an editor may have saved one too.
func (t *transaction) restoreFiles(changes []fileChange, before map[string]fs.FileInfo) {
	r, touched := t.repo, edits{}
	for _, change := range changes {
		was := before[change.path]
		now, _ := os.Lstat(filepath.Join(r.Top, change.path)) // nil for one that is not there
		if (was == nil) != (now == nil) || was != nil && (!os.SameFile(was, now) || !was.ModTime().Equal(now.ModTime())) {
			touched[change.path] = change.to
		}
	}
	updated, _ := r.matchingFiles(touched) // what cannot be told stays
	var restore []string
	for _, file := range slices.Sorted(maps.Keys(touched)) {
		if !updated.has(file) && exists(filepath.Join(r.Top, file)) && !strings.Contains(t.stderr, file) {
			continue
		}
		for gone := file; gone != "." && (os.Remove(filepath.Join(r.Top, gone)) == nil || gone == file); {
			gone = path.Dir(gone) // as long as that leaves a folder empty
		}
		if was := before[file]; was != nil && !was.IsDir() {
			restore = append(restore, file)
		}
	}
	if _, _, err := copyIndex(r.indexFile(), r.draftFile()); err == nil && len(restore) > 0 {
		_, _ = t.draft().run(restore, "checkout-index", "--force", "-z", "--stdin") // the failure is the error to report
	}
}

// changedFiles lists the files that differ between two commits, with their versions.
func (r *Repo) changedFiles(from, to string) (changes []fileChange, err error) {
	err = r.compare("", from, to, &changes)
	return changes, err
}
