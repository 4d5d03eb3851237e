package loop

import (
	"cmp"
	"errors"
	"time"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
)

// sharing is a run's dealings with the remote. Without one it stays zero.
type sharing struct {
	remote    *remote.Remote
	fetchedAt time.Time       // zero if the next step has to fetch
	isFresh   bool            // this step has fetched
	isDown    bool            // so that the run's end does not wait for it again
	offered   map[string]bool // tasks for which the plan has been committed
}

// openRemote returns nil if the config names none.
func openRemote(p *project.Project) (*remote.Remote, error) {
	c, err := p.ConfigAt(p.Branch.Base)
	if err != nil || c.Git.Remote == "" {
		return nil, err
	}
	// A renewal may have to wait for one exchange, and must still be in time.
	const leastTimeout = 20 * time.Second
	link, err := p.Repo.Link(c.Git.Remote, max(leastTimeout, c.Git.Lease/3))
	if err != nil {
		return nil, err
	}
	unlock, err := p.Store.LockPlan()
	if err != nil {
		return nil, err
	}
	defer unlock()
	clone, err := p.Store.Clone()
	return remote.New(link, remote.Settings{Name: c.Git.Remote, Branch: p.Branch.Name, Base: p.Branch.Base, Clone: clone, Lease: c.Git.Lease}), err
}

// connect brings the base and the branch up to what is published.
func (s *shift) connect() (err error) {
	if s.remote, err = openRemote(s.Project); err != nil || s.remote == nil {
		return err
	}
	s.offered = map[string]bool{}
	if err := s.Branch.Writable(); err != nil {
		return err
	}
	if err := s.fetch(); err != nil {
		return err
	}
	if s.Branch.IsReview() {
		if _, err := s.catchUp(s.Branch.Base); err != nil {
			return err
		}
	}
	_, err = s.catchUp(s.Branch.Name)
	return err
}

func (s *shift) fetch() error {
	err := s.remote.Fetch()
	s.fetchedAt, s.isDown = time.Now(), err != nil
	return err
}

func (s *shift) catchUp(name string) (tip string, err error) {
	const tries = 10
	unlock, err := s.Store.LockPlan()
	if err != nil {
		return "", err
	}
	defer unlock()
	for range tries {
		if tip, err = s.Branch.CatchUp(s.remote.Published(name)); !errors.Is(err, branch.ErrMoved) {
			return tip, err
		}
	}
	return "", fault.New(fault.Later, name+" or its plan keeps changing while kelix brings it up to date", "try again")
}

// exchange takes in what others have published, and publishes what only this
// clone has. A run that is waiting for its own workers fetches only now and then.
func (s *shift) exchange() error {
	const lookAgain = 15 * time.Second
	if s.remote == nil {
		return nil
	}
	if s.isFresh = s.isIdle() || time.Since(s.fetchedAt) > lookAgain; s.isFresh {
		if err := s.fetch(); err != nil {
			return err
		}
	}
	return s.publish()
}

func (s *shift) publish() error {
	const tries = 20
	for range tries {
		tip, err := s.catchUp(s.Branch.Name)
		if err != nil || s.isPublished(tip) {
			return err
		}
		if err := s.push(tip); !errors.Is(err, branch.ErrMoved) {
			return err
		}
	}
	return fault.New(fault.Later, s.remote.Published(s.Branch.Name).String()+" moves faster than kelix can push to it", "the next run goes on")
}

func (s *shift) isPublished(tip string) bool { return tip == s.remote.Published(s.Branch.Name).Tip }

// push also notes whether the branch takes pushes, for the runs to come.
func (s *shift) push(commit string, done ...remote.Key) error {
	isNew := s.isPublished("")
	err := s.remote.Push(commit, done...)
	if isNew && err == nil {
		s.workers[0].report(event.Notice{Text: "pushed the new branch " + s.Branch.Name + " to " + s.remote.Name})
	}
	s.isDown = fault.Is(err, fault.Later)
	refused := errors.Is(err, remote.ErrRefused)
	if err != nil && !refused {
		return err
	}
	l, noteErr := s.Store.Ledger(s.Branch.Name)
	if noteErr == nil && l.Refused != refused {
		noteErr = s.Note(func(l *ledger.Ledger) { l.Refused = refused })
	}
	return cmp.Or(err, noteErr, s.Branch.Saw(s.remote.Published(s.Branch.Name)))
}

// lookAhead brings the tip up to date before a candidate is checked on it, which
// after a long agent run saves a round of checks.
func (a *attempt) lookAhead() error {
	if a.remote == nil {
		return nil
	}
	// Whatever fails here fails again at the landing, with verified work to keep.
	if len(a.train) == 0 && a.fetch() == nil {
		_, _ = a.catchUp(a.Branch.Name)
	}
	if !a.remote.Holds(remote.Task(a.task.ID)) {
		return remote.ErrLost
	}
	return nil
}

// conclude makes the run's plan commit, publishes it, and gives up the claims
// that nothing here is waiting with.
func (r *runner) conclude() error {
	if r.remote == nil || r.isDown {
		return r.finish()
	}
	err := r.finishShared()
	if r.isDown {
		return err
	}
	v, readErr := r.Read()
	if readErr != nil {
		return cmp.Or(err, readErr)
	}
	return cmp.Or(err, r.settleClaims(v, true))
}

// finishShared goes round again if the push had to take in others' work, which
// STATE.md then lacks.
func (r *runner) finishShared() error {
	const rounds = 3
	for range rounds {
		if _, err := r.catchUp(r.Branch.Name); err != nil {
			return cmp.Or(err, r.finish())
		}
		if err := r.finish(); err != nil {
			return err
		}
		tip, err := r.Repo.Tip(r.Branch.Name)
		if err == nil {
			err = r.publish()
		}
		if err != nil || r.isPublished(tip) {
			return err
		}
	}
	return nil
}
