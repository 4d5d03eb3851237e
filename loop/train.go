package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
)

// errRestack means that a candidate has to board the train anew, through no
// fault of its own.
var errRestack = errors.New("the merge train is restacked")

// train is the candidates on their way to the branch, each committed on top of
// the one before. They are checked side by side and land in order, so each
// lands as the very tree that was checked.
type train []*car

// car is one candidate's place in the train.
type car struct {
	ahead  []*car // those that it is stacked on
	commit string // "" until it has one
	// own is the candidate as it was before it was stacked. Stacking can swallow
	// a change that a car ahead makes too, so each stacking starts from this.
	own ledger.Changes

	ctx          context.Context
	derail       context.CancelCauseFunc
	gone, landed bool
}

// board moves the candidate onto the end of the train. One that has yet to be
// proved or reviewed would hold the train up, and goes onto the tip instead.
func (a *attempt) board(ctx context.Context) (context.Context, error) {
	switch {
	case a.car != nil:
		return a.car.ctx, a.followTip()
	case a.awaitsProof() || a.awaitsReview() || project.AwaitsOwner(a.level(), a.candidate.Review):
		return ctx, a.replayOnTip()
	}
	c := &car{ahead: slices.Clone(a.train), own: *cmp.Or(a.candidate.Arrived, &a.candidate.Changes)}
	c.ctx, c.derail = context.WithCancelCause(ctx)
	a.car, a.train = c, append(a.train, c)
	if len(c.ahead) == 0 {
		return c.ctx, a.replayOnTip()
	}
	before := c.ahead[len(c.ahead)-1]
	if a.until(func() bool { return before.commit != "" || c.gone }); c.gone {
		return ctx, errRestack
	}
	return c.ctx, a.replay(before.commit)
}

// followTip is for the first car, when the tip has moved under it. A move that
// leaves the code as it was leaves the checks of those behind it valid.
func (a *attempt) followTip() error {
	before := a.candidate.Tree
	if err := a.replayOnTip(); err != nil {
		return err
	}
	same, err := a.SameCode(before, a.candidate.Tree)
	if !same {
		a.uncouple(1)
		a.car.commit = ""
	}
	return err
}

// couple lets others stack on the candidate's commit.
func (a *attempt) couple() {
	if a.car != nil {
		a.car.commit = a.candidate.Commit
		a.changed.Broadcast()
	}
}

// uncouple takes the cars from a place on out of the train, and ends their checks.
func (s *shift) uncouple(from int) {
	for _, c := range s.train[from:] {
		c.gone = true
		c.derail(errRestack)
	}
	s.train = s.train[:from]
	s.changed.Broadcast()
}

// awaitFront waits until all that is ahead of the candidate has landed.
func (a *attempt) awaitFront() error {
	if a.car == nil {
		return errRestack // its proof and its review are done, so now it can board
	}
	if a.until(func() bool { return a.car.gone || a.train[0] == a.car }); a.car.gone {
		return errRestack
	}
	return context.Cause(a.car.ctx)
}

// alight takes the candidate out of the train. What went wrong for it is its own
// doing only if all that it was stacked on has landed; else it boards again.
func (a *attempt) alight(ctx context.Context, outcome error) error {
	c := a.car
	if c == nil {
		return outcome
	}
	defer func() {
		c.derail(nil)
		a.car, c.ahead = nil, nil
	}()
	if outcome == nil {
		c.gone, c.landed, a.train = true, true, a.train[1:]
		a.changed.Broadcast()
		return nil
	}
	derailed := c.gone
	if !derailed {
		a.uncouple(slices.Index(a.train, c))
		a.until(func() bool { return !slices.ContainsFunc(c.ahead, func(other *car) bool { return !other.gone }) })
	}
	if !derailed && !slices.ContainsFunc(c.ahead, func(other *car) bool { return !other.landed }) {
		return outcome
	}
	a.candidate.Changes, a.candidate.Commit, a.candidate.Arrived = c.own, "", nil
	if _, isLost := errors.AsType[*site.LostError](outcome); isLost {
		return outcome
	}
	return cmp.Or(context.Cause(ctx), errRestack)
}
