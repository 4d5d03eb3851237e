// Package clones is a run's dealings with other clones of the project: it keeps the branch
// in step with the remote, and claims work there. With no [git] remote, it does nothing.
package clones

import (
	"cmp"
	"errors"
	"time"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/remote"
)

// Branch is the local side of what is shared.
type Branch interface {
	Writable() error
	CatchUp(theirs branch.Published) (tip string, err error)
	Saw(theirs branch.Published) error
}

// Ledger remembers whether the remote takes pushes.
type Ledger interface {
	Read() (ledger.Ledger, error)
	Note(update func(*ledger.Ledger)) error
}

// Clones is for use by one goroutine. Its zero value is a project that is not shared.
type Clones struct {
	Remote   *remote.Remote
	Branch   Branch
	Ledger   Ledger
	LockPlan func() (unlock func(), err error)
	Report   func(event.Event)

	fetchedAt    time.Time       // zero if the next step has to fetch
	isFresh      bool            // this step has fetched
	isDown       bool            // so that the run's end does not wait for it again
	committedFor map[string]bool // tasks for which the plan has been committed
}

// IsShared reports whether there is a remote.
func (c *Clones) IsShared() bool { return c.Remote != nil }

// hasForge reports whether the base is a forge's, and so none of this package's business.
func (c *Clones) hasForge() bool { return c.Remote.RequestBranch != "" }

// IsDown reports whether the remote has failed to answer the last exchange.
func (c *Clones) IsDown() bool { return c.isDown }

// Connect brings the base and the branch up to what is published.
func (c *Clones) Connect() error {
	if !c.IsShared() {
		return nil
	}
	c.committedFor = map[string]bool{}
	err := c.Branch.Writable()
	if err == nil {
		err = c.fetch()
	}
	if err == nil && c.Remote.Base != c.Remote.Branch && !c.hasForge() {
		_, err = c.catchUp(c.Remote.Base)
	}
	if err == nil {
		_, err = c.catchUp(c.Remote.Branch)
	}
	return err
}

func (c *Clones) fetch() error {
	err := c.Remote.Fetch()
	c.fetchedAt, c.isDown = time.Now(), err != nil
	return err
}

func (c *Clones) catchUp(name string) (tip string, err error) {
	const tries = 10
	unlock, err := c.LockPlan()
	if err != nil {
		return "", err
	}
	defer unlock()
	for range tries {
		if tip, err = c.Branch.CatchUp(c.Remote.Published(name)); !errors.Is(err, branch.ErrMoved) {
			return tip, err
		}
	}
	return "", fault.New(fault.Later, name+" or its plan keeps changing while kelix brings it up to date", "try again")
}

// SyncRemote takes in what others have published, and publishes what only this
// clone has. A run that is waiting for its own workers fetches only now and then.
func (c *Clones) SyncRemote(isIdle bool) error {
	const lookAgain = 15 * time.Second
	if !c.IsShared() {
		return nil
	}
	if c.isFresh = isIdle || time.Since(c.fetchedAt) > lookAgain; c.isFresh {
		if err := c.fetch(); err != nil {
			return err
		}
	}
	return c.publish()
}

func (c *Clones) published() branch.Published { return c.Remote.Published(c.Remote.Branch) }

func (c *Clones) publish() error {
	const tries = 20
	for range tries {
		tip, err := c.catchUp(c.Remote.Branch)
		if err != nil || tip == c.published().Tip {
			return err
		}
		if err := c.push(tip); !errors.Is(err, branch.ErrMoved) {
			return err
		}
	}
	return fault.New(fault.Later, c.published().String()+" moves faster than kelix can push to it", "the next run goes on")
}

// push also notes whether the branch takes pushes, for the runs to come.
func (c *Clones) push(commit string, done ...remote.Key) error {
	isNew := c.published().Tip == ""
	err := c.Remote.Push(commit, done...)
	if isNew && err == nil && !c.hasForge() {
		c.Report(event.Notice{Text: "pushed the new branch " + c.Remote.Branch + " to " + c.Remote.Name})
	}
	c.isDown = fault.Is(err, fault.Later)
	isRefused := errors.Is(err, remote.ErrRefused)
	if err != nil && !isRefused {
		return err
	}
	l, noteErr := c.Ledger.Read()
	if noteErr == nil && l.Refused != isRefused {
		noteErr = c.Ledger.Note(func(l *ledger.Ledger) { l.Refused = isRefused })
	}
	return cmp.Or(err, noteErr, c.Branch.Saw(c.published()))
}

// Land puts a commit on the remote's branch, in one push with giving up the claims.
func (c *Clones) Land(commit string, claims ...remote.Key) error {
	if err := c.Branch.Writable(); err != nil {
		return err
	}
	err := c.push(commit, claims...)
	if errors.Is(err, branch.ErrMoved) {
		_, catchUpErr := c.catchUp(c.Remote.Branch)
		return cmp.Or(catchUpErr, err)
	}
	return err
}

// TryCatchUp brings the tip up to date before a candidate is checked on it, which after a long
// agent run saves a round of checks. Whatever fails here fails again at the landing, with
// verified work to keep.
func (c *Clones) TryCatchUp() {
	if c.IsShared() && c.fetch() == nil {
		_, _ = c.catchUp(c.Remote.Branch)
	}
}

// PublishPlan has the run's plan commit made, and publishes it. It goes round again if
// the push had to take in others' work, which STATE.md then lacks.
func (c *Clones) PublishPlan(commitPlan func() (tip string, err error)) error {
	const rounds = 3
	for range rounds {
		_, catchUpErr := c.catchUp(c.Remote.Branch)
		tip, err := commitPlan()
		if err = cmp.Or(catchUpErr, err); err == nil {
			err = c.publish()
		}
		if err != nil || tip == c.published().Tip {
			return err
		}
	}
	return nil
}
