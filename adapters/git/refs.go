package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/markdown/lazy"
)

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
	return retryWhileLocked(func() error {
		_, err := r.run(c)
		return err
	})
}

const lockTimeout, staleAfter = 3 * time.Second, 10 * time.Minute

var lockFile = lazy.Regexp(`(?:Unable to create '(.+)\.lock'|could not lock config file (.+)): File exists`)

// retryWhileLocked tries again while the owner's git, or their editor's, holds a
// lock. kelix never removes one: it cannot know that nobody is using it.
func retryWhileLocked(try func() error) error {
	for began := (time.Time{}); ; time.Sleep(50 * time.Millisecond) {
		err := try()
		exit, ok := errors.AsType[*exitError](err)
		if !ok || !lockFile().MatchString(exit.Stderr) {
			return err
		}
		lock := strings.Join(lockFile().FindStringSubmatch(exit.Stderr)[1:], "") + ".lock"
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()).Abs() > staleAfter {
			return fault.New(fault.Owner, fmt.Sprintf("%s has been there for over %.0f minutes", lock, staleAfter.Minutes()), "if no git command is running, remove it")
		}
		if began = cmp.Or(began, time.Now()); time.Since(began) > lockTimeout { // from the first refusal, since a try may wait for other things
			return fault.New(fault.Later, "another git command holds "+lock, "the next run goes on")
		}
	}
}
