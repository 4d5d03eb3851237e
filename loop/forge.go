package loop

import (
	"cmp"
	"context"
	"errors"
	"time"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/attempt"
	"kelix/loop/internal/disk"
	"kelix/loop/internal/requests"
	"kelix/loop/internal/train"
	"kelix/loop/project"
)

// baseFetcher is a repository that can fetch from the one that its remote is a fork of.
type baseFetcher interface {
	FetchBranch(address, branch string, timeout time.Duration) (tip string, err error)
}

// requestBranch names the branch of the request that is not one task's.
func requestBranch(p *project.Project, c config.Config) string {
	switch {
	case !p.Forge.IsOn:
		return ""
	case p.Forge.IsPerTask():
		return branch.OwnPrefix + "plan"
	}
	return cmp.Or(c.Git.Branch, branch.OwnPrefix+"work")
}

// connectForge asks the forge before git does, so that a refused token is named as that.
func (s *session) connectForge(ctx context.Context) error {
	p := s.project
	c, err := p.Config()
	if err != nil {
		return err
	}
	if name := requestBranch(p, c); name == p.Branch.Base {
		return fault.From(fault.Setup, c.Problem("git.branch", "with a forge, work cannot go to "+name+" itself", "remove [git] branch, or name another"))
	}
	if p.Connect == nil {
		return errors.New("the project was opened with no way to a forge")
	}
	connection, err := p.Connect(c)
	if err != nil {
		return err
	}
	s.forge = &requests.Requests{
		Forge: connection.Forge, Settings: p.Forge, Plan: p, Repo: p.Repo, Scrub: p.Secrets.With(connection.Token).Scrub, Report: s.workers[0].log.Report,
		Git: requests.Git{
			Remote: s.clones.Remote, Sync: func() error { return s.clones.SyncRemote(true) },
			TakeBase: func() (string, error) { return s.takeBase(c, connection.FetchURL) },
			Land:     func(from, to string) error { return s.land(from, to) },
		},
	}
	if err := s.forge.List(ctx); err != nil {
		return err
	}
	if err := s.clones.Connect(); err != nil {
		return err
	}
	return s.forge.FollowBase()
}

// takeBase also fast-forwards the owner's copy of the base, where nothing of theirs is in the way.
func (s *session) takeBase(c config.Config, fetchURL string) (tip string, err error) {
	p := s.project
	tip = s.clones.Remote.Published(p.Branch.Base).Tip
	if fetcher, ok := p.Repo.(baseFetcher); ok && fetchURL != "" {
		tip, err = fetcher.FetchBranch(fetchURL, p.Branch.Base, exchangeTimeout(c))
	}
	if err == nil {
		err = p.Branch.SawBase(tip)
	}
	if err != nil {
		return "", err
	}
	unlock, err := p.Store.LockPlan()
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := p.Branch.FastForwardBase(); fault.Is(err, fault.Owner) {
		s.workers[0].log.Report(event.Notice{Text: err.Error()})
	} else if err != nil && !errors.Is(err, branch.ErrMoved) && !fault.Is(err, fault.Later) {
		return "", err
	}
	return tip, nil
}

// aimAtRequest has an attempt start from the base and end in a request of its own. It
// returns nil if the task has to wait for a merge.
func (s *scheduler) aimAtRequest(w *worker, a *attempt.Attempt) (*ownRequest, error) {
	start, err := s.forge.Start(a.View.Tip, a.Task)
	if err != nil {
		return nil, err
	}
	if start.WaitsBecause != "" {
		s.state.cannotLand[a.Task.ID] = true
		w.log.Report(event.Notice{Text: a.Task.ID + " waits for a merge: " + start.WaitsBecause})
		return nil, nil
	}
	a.View.Tip, a.Onto, a.Rework = start.Onto, start.Onto, start.Words
	if a.Record.Changes == nil && start.Changes != nil {
		a.Record.Changes, a.Record.Earlier = start.Changes, start.Earlier
	}
	return &ownRequest{landingRequests{w}, a, start}, nil
}

// ownRequest takes the branch's place for an attempt whose work gets a request of its own.
type ownRequest struct {
	landingRequests
	attempt *attempt.Attempt
	start   requests.Start
}

// divert gives the attempt a train of its own too, since no other work comes before it.
func (o *ownRequest) divert(lander *attempt.Lander) { lander.Branch, lander.Train = o, train.New() }

func (o *ownRequest) Land(_, _, commit string) error {
	s, a := o.worker.session, o.attempt
	return o.worker.ask(func() error {
		account, err := s.project.Store.Account()
		if err == nil {
			err = s.forge.Land(o.start, requests.Verified{Task: a.Task, Work: a.Candidate(), Record: a.Record, Used: account.Task(a.Task)})
		}
		if err == nil {
			disk.MarkLanded(s.project.Repo, commit)
		}
		return err
	})
}

// offerAtEnd makes the offers that are still due, unless the run is ending for want of the forge.
func (s *scheduler) offerAtEnd(ctx context.Context) error {
	if ctx.Err() == nil && !s.clones.IsDown() && !s.isForgeDown {
		return s.forge.Finish(ctx)
	}
	return nil
}
