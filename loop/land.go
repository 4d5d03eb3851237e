package loop

import (
	"cmp"

	"kelix/loop/branch"
	"kelix/loop/internal/disk"
	"kelix/loop/project"
	"kelix/loop/remote"
)

// landingRequests is how a worker's attempt reaches the branch.
type landingRequests struct{ worker *worker }

func (l landingRequests) CatchUp(task string) error {
	s := l.worker.session
	if !s.clones.IsShared() {
		return nil
	}
	return l.worker.ask(func() error {
		if s.train.IsEmpty() {
			s.clones.TryCatchUp()
		}
		if !s.clones.Holds(remote.Task(task)) {
			return remote.ErrLost
		}
		return nil
	})
}

func (l landingRequests) Land(task, base, commit string) error {
	s := l.worker.session
	return l.worker.ask(func() error {
		err := s.land(base, commit, remote.Task(task))
		if err == nil {
			disk.MarkLanded(s.project.Repo, commit)
		}
		return err
	})
}

// land puts a commit on the branch, if that is still at the base: with a remote, first there.
func (s *session) land(base, commit string, claims ...remote.Key) error {
	if !s.clones.IsShared() {
		return s.landHere(base, commit)
	}
	if tip, err := s.project.Repo.Tip(s.project.Branch.Name); err != nil || tip != base {
		return cmp.Or(err, branch.ErrMoved)
	}
	if err := s.clones.Land(commit, claims...); err != nil {
		return err
	}
	_ = s.landHere(base, commit) // it has landed; the next step catches up, or says what is in the way
	return nil
}

func (s *session) landHere(base, commit string) error {
	p := s.project
	if err := p.Machine.Room(); err != nil {
		return err // git could neither write the owner's files nor put them back
	}
	unlock, err := p.Store.LockPlan()
	if err != nil {
		return err
	}
	defer unlock()
	return p.Branch.Land(base, commit)
}

func (s *session) syncRemote() error { return s.clones.SyncRemote(len(s.running()) == 0) }

// commitPlan makes the run's plan commit, publishes it, and gives up the claims that nothing
// here is waiting with. It returns the last view that it got, if any.
func (s *session) commitPlan() (v *project.View, err error) {
	p := s.project
	commit := func() (tip string, err error) {
		if v, err = s.workers[0].planWriter().CommitIfDue(s.running()); err != nil {
			return "", err
		}
		return p.Repo.Tip(p.Branch.Name)
	}
	if !s.clones.IsShared() || s.clones.IsDown() {
		_, err = commit()
		return v, err
	}
	if err = s.clones.PublishPlan(commit); s.clones.IsDown() {
		return v, err
	}
	now, readErr := p.Read()
	if readErr != nil {
		return v, cmp.Or(err, readErr)
	}
	return v, cmp.Or(err, s.clones.SettleClaims(now, s.running(), true))
}
