package remote

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"kelix/loop/fault"
)

// keptLease is for work that waits between runs, when nothing renews it. It
// ends at all so that a clone that is thrown away frees its tasks.
const keptLease = 7 * 24 * time.Hour

func (r *Remote) owns(key Key) bool { return r.claims[key].Clone.ID == r.Clone.ID }

// isClaimedElsewhere believes no claim that outlasts the longest lease: its clone's clock was wrong.
func (r *Remote) isClaimedElsewhere(key Key) bool {
	left := time.Until(r.claims[key].Until)
	return !r.owns(key) && left > 0 && left < max(r.Lease, keptLease)+24*time.Hour
}

func (r *Remote) forget(keys ...Key) {
	for _, key := range keys {
		delete(r.claims, key)
		delete(r.taken, key)
	}
}

// Others returns the claim that another clone was last seen to have, if it has
// not run out.
func (r *Remote) Others(key Key) (Claim, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.claims[key], r.isClaimedElsewhere(key)
}

// Holds reports whether this run has taken a claim, and has not seen it lost.
func (r *Remote) Holds(key Key) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.taken[key]
}

// Take claims work, unless another clone has. The work may have been done since
// the last fetch, so the caller has to look again.
func (r *Remote) Take(key Key) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.replaceClaim(key, r.newClaim(key, false), func() bool { return !r.isClaimedElsewhere(key) })
	if err == nil && r.owns(key) {
		r.taken[key] = true
	}
	return err
}

func (r *Remote) newClaim(key Key, isKept bool) *Claim {
	length := r.Lease
	if isKept {
		length = max(length, keptLease)
	}
	return &Claim{Key: key, Clone: r.Clone, Until: time.Now().Add(length), Kept: isKept}
}

// replaceClaim replaces a claim, or with nil removes it, for as long as what is known
// of it allows.
func (r *Remote) replaceClaim(key Key, next *Claim, allowed func() bool) (err error) {
	update := Update{Ref: r.ref(key)}
	if next != nil && allowed() {
		if update.New, err = r.link.Note(next.subject()); err != nil {
			return err
		}
	}
	for try := 0; allowed(); try++ {
		update.Old = r.claims[key].hash
		err := r.link.Push(update)
		refused, isRefused := errors.AsType[*RefusedError](err)
		switch {
		case isRefused:
			return fault.New(fault.Owner, fmt.Sprintf("%s refused the claim %s", r.Name, update.Ref),
				"let this clone create, replace and delete refs under refs/kelix/claims/ there, or remove [git] remote").With(refused.Output)
		case err == nil && next == nil:
			r.forget(key)
			return nil
		case err == nil:
			next.hash = update.New
			r.claims[key] = *next
			return nil
		case !errors.Is(err, ErrRaced):
			return err
		case try == mostPushTries:
			return r.busyError()
		}
		if err := r.fetch(); err != nil {
			return err
		}
	}
	return nil
}

// Fate is what becomes of one of this clone's claims.
type Fate int

// The fates of a claim.
const (
	Release Fate = iota
	Leave        // as it is
	Keep         // beyond the run
)

// Settle decides on each of this clone's claims, also those that an earlier
// run has left.
func (r *Remote) Settle(decide func(Key) Fate) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(r.claims)) {
		owned := func() bool { return r.owns(key) }
		if !owned() {
			continue
		}
		var err error
		switch claim, fate := r.claims[key], decide(key); {
		case fate == Release:
			err = r.replaceClaim(key, nil, owned)
		case fate == Keep && (!claim.Kept || time.Until(claim.Until) < keptLease-24*time.Hour):
			delete(r.taken, key)
			err = r.replaceClaim(key, r.newClaim(key, true), owned)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Renew keeps this run's claims alive in the background, until stop is called.
func (r *Remote) Renew() (stop func()) {
	const perLease = 4
	stopped, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		ticker := time.NewTicker(r.Lease / perLease)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				r.renew()
			}
		}
	}()
	return func() {
		close(stopped)
		<-done
	}
}

// renew passes over a failure: the next tick tries again, and no landing
// depends on it, since that push tests the claim itself.
func (r *Remote) renew() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(r.taken)) {
		if fault.Is(r.replaceClaim(key, r.newClaim(key, false), func() bool { return r.taken[key] }), fault.Later) {
			return
		}
	}
}

// Try finds out whether the remote answers and takes claims, and leaves none.
func (r *Remote) Try() error {
	key := trialKey + Key("/"+r.Clone.ID)
	if err := r.Fetch(); err != nil {
		return err
	}
	if err := r.Take(key); err != nil {
		return err
	}
	return r.Settle(func(other Key) Fate {
		if other == key {
			return Release
		}
		return Leave
	})
}
