package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/markdown/lazy"
)

// Advance fast-forwards a branch, and the checkout that is on it, if it is
// still at from.
func (r *Repo) Advance(name, from, to string) error {
	dir, err := r.checkoutOf(name)
	if err != nil {
		return err
	}
	if dir == "" || from == "" {
		return r.moveUnseen(name, from, to)
	}
	if err := r.keepDeletions(dir, from, to); err != nil {
		return err
	}
	merge := call{
		args: []string{"merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures", "--no-stat", to},
		dir:  dir, writes: true, env: []string{"GIT_REFLOG_ACTION=kelix"}, config: []string{"branch." + name + ".mergeOptions="},
	}
	// Git has no merge that names the branch and the tip that it expects, so
	// look at both just before each try.
	err = whileLocked(func() error {
		if now, err := r.checkoutOf(name); err != nil || now != dir {
			return cmp.Or(err, branch.ErrMoved)
		}
		if err := r.expect(name, from); err != nil {
			return err
		}
		defer r.keepOrigHead(dir, from)()
		_, err := r.run(merge)
		return err
	})
	if exit, ok := errors.AsType[*exitError](err); ok {
		return cmp.Or(r.expect(name, from), explainRefusal(exit))
	}
	return err
}

// keepOrigHead puts back what a merge replaces: the owner may be about to undo
// a reset or a rebase with it.
func (r *Repo) keepOrigHead(dir, from string) (restore func()) {
	file := filepath.Join(r.GitDir, "ORIG_HEAD")
	old := readLine(file)
	return func() {
		if dir != r.Top || old == "" || readLine(file) != from {
			return
		}
		// Both are hashes, so writing in place can leave no part of either.
		if out, err := os.OpenFile(file, os.O_WRONLY, 0); err == nil {
			_, _ = out.WriteString(old) // the landing stands either way
			out.Close()
		}
	}
}

// keepDeletions refuses to bring back a file that the owner has deleted but
// not staged, which a merge would do in silence.
func (r *Repo) keepDeletions(dir, from, to string) error {
	changes, err := r.Compare(from, to)
	absent := map[string]bool{}
	for _, change := range changes {
		if !change.Added && !change.Deleted && !exists(filepath.Join(dir, change.Path)) {
			absent[change.Path] = true
		}
	}
	if err != nil || len(absent) == 0 {
		return err
	}
	// In a sparse checkout a file can be absent without being deleted.
	out, err := r.run(call{args: []string{"diff-files", "-z", "--name-only", "--diff-filter=D"}, dir: dir})
	if deleted := slices.DeleteFunc(splitNUL(out), func(path string) bool { return !absent[path] }); len(deleted) > 0 {
		return &branch.OverlapError{Paths: deleted}
	}
	return err
}

var inTheWay = lazy.Regexp(`(?m)^\t(.+)$|^error: Entry '(.+)' (?:not uptodate|would be overwritten)|working tree file '(.+)' would be`)

func explainRefusal(exit *exitError) error {
	var overlap branch.OverlapError
	for _, m := range inTheWay().FindAllStringSubmatch(exit.Stderr, -1) {
		overlap.Paths = append(overlap.Paths, m[1]+m[2]+m[3])
	}
	switch {
	case len(overlap.Paths) > 0:
		return &overlap
	case strings.Contains(exit.Stderr, "unmerged files"), strings.Contains(exit.Stderr, "have not concluded"):
		return fault.New(fault.Later, "the checkout has unresolved conflicts", "resolve them; the next run goes on")
	}
	return exit
}

// Move sets a branch, if it is still at from.
func (r *Repo) Move(name, from, to string) error { return r.move(name, from, to, "kelix") }

func (r *Repo) move(name, from, to, reason string) error {
	err := r.write(call{args: []string{"update-ref", "-m", reason, heads + name, to, from}})
	exit, refused := errors.AsType[*exitError](err)
	if !refused {
		return err
	}
	if from == "" && strings.Contains(exit.Stderr, "cannot create") {
		return fault.New(fault.Setup, "git cannot create the branch "+name, "choose another name with --branch or [git] branch").With(exit.Stderr)
	}
	return cmp.Or(r.expect(name, from), err)
}

func (r *Repo) expect(name, tip string) error {
	if now, err := r.Tip(name); err != nil || now != tip {
		return cmp.Or(err, branch.ErrMoved)
	}
	return nil
}

// SetRef sets one of kelix's own refs, or deletes it if the hash is "".
func (r *Repo) SetRef(name, hash string) error {
	old, err := r.Ref(name)
	switch name = r.ownRef(name); {
	case err != nil || old == hash:
		return err
	case hash == "":
		return r.write(call{args: []string{"update-ref", "-d", name}})
	}
	return r.write(call{args: []string{"update-ref", name, hash}})
}

// write runs a command that needs one of git's locks.
func (r *Repo) write(c call) error {
	c.writes = true
	return whileLocked(func() error {
		_, err := r.run(c)
		return err
	})
}

var lockFile = lazy.Regexp(`(?:Unable to create '(.+)\.lock'|could not lock config file (.+)): File exists`)

// whileLocked tries again while the owner's git, or their editor's, holds a
// lock. kelix never removes one: it cannot know that nobody is using it.
func whileLocked(try func() error) error {
	const patience, staleAfter = 3 * time.Second, 10 * time.Minute
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		err := try()
		exit, ok := errors.AsType[*exitError](err)
		if !ok || !lockFile().MatchString(exit.Stderr) {
			return err
		}
		lock := strings.Join(lockFile().FindStringSubmatch(exit.Stderr)[1:], "") + ".lock"
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()).Abs() > staleAfter {
			return fault.New(fault.Owner, fmt.Sprintf("%s has been there for over %.0f minutes", lock, staleAfter.Minutes()), "if no git command is running, remove it")
		}
		if time.Since(began) > patience {
			return fault.New(fault.Later, "another git command holds "+lock, "the next run goes on")
		}
	}
}
