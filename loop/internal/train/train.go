// Package train is the merge train: the candidates on their way to the branch, each
// committed on top of the one before. They are checked side by side and land in order,
// so each lands as the very tree that was checked.
package train

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// ErrRestack means that a candidate has to join the train anew, through no fault of its own.
var ErrRestack = errors.New("the merge train is restacked")

// Train may be used by any goroutine.
type Train struct {
	mu      sync.Mutex
	changed *sync.Cond
	slots   []*Slot
}

// New returns an empty train.
func New() *Train {
	t := &Train{}
	t.changed = sync.NewCond(&t.mu)
	return t
}

// Slot is one candidate's place in the train.
type Slot struct {
	// Context ends when the slot is dropped from the train, and with it the candidate's checks.
	Context context.Context

	train             *Train
	cancel            context.CancelCauseFunc
	ahead             []*Slot // those that it is stacked on
	commit            string  // "" until it has one
	isGone, hasLanded bool
}

// IsEmpty reports whether no candidate is on its way.
func (t *Train) IsEmpty() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.slots) == 0
}

// Join takes the last place, and returns the commit to stack on: "" for the branch's tip.
// Whatever the error, the slot must be left.
func (t *Train) Join(ctx context.Context) (s *Slot, onto string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s = &Slot{train: t, ahead: slices.Clone(t.slots)}
	s.Context, s.cancel = context.WithCancelCause(ctx)
	if t.slots = append(t.slots, s); len(s.ahead) == 0 {
		return s, "", nil
	}
	before := s.ahead[len(s.ahead)-1]
	if t.waitUntil(func() bool { return before.commit != "" || s.isGone }); s.isGone {
		return s, "", ErrRestack
	}
	return s, before.commit, nil
}

func (t *Train) waitUntil(condition func() bool) {
	for !condition() {
		t.changed.Wait()
	}
}

// dropFrom takes the slots from a place on out of the train.
func (t *Train) dropFrom(place int) {
	for _, s := range t.slots[place:] {
		s.isGone = true
		s.cancel(ErrRestack)
	}
	t.slots = t.slots[:place]
	t.changed.Broadcast()
}

// SetCommit lets others stack on the candidate's commit.
func (s *Slot) SetCommit(commit string) {
	s.train.mu.Lock()
	defer s.train.mu.Unlock()
	s.commit = commit
	s.train.changed.Broadcast()
}

// DropFollowers is for the first slot, when the code that the others are stacked on has changed.
func (s *Slot) DropFollowers() {
	s.train.mu.Lock()
	defer s.train.mu.Unlock()
	s.commit = ""
	s.train.dropFrom(1)
}

// AwaitFront waits until all that is ahead has landed.
func (s *Slot) AwaitFront() error {
	t := s.train
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waitUntil(func() bool { return s.isGone || t.slots[0] == s }); s.isGone {
		return ErrRestack
	}
	return context.Cause(s.Context)
}

// Leave gives up the slot. It reports whether the candidate's result is its own, which
// it is only if all that it was stacked on has landed.
func (s *Slot) Leave(hasLanded bool) (isOwnResult bool) {
	t := s.train
	t.mu.Lock()
	defer t.mu.Unlock()
	defer func() {
		s.cancel(nil)
		s.ahead = nil
	}()
	switch {
	case hasLanded:
		s.isGone, s.hasLanded, t.slots = true, true, t.slots[1:]
		t.changed.Broadcast()
		return true
	case s.isGone:
		return false
	}
	t.dropFrom(slices.Index(t.slots, s))
	t.waitUntil(func() bool { return !slices.ContainsFunc(s.ahead, func(other *Slot) bool { return !other.isGone }) })
	return !slices.ContainsFunc(s.ahead, func(other *Slot) bool { return !other.hasLanded })
}
