// Package pace keeps a channel's requests within its service's rate limits, and
// repeats those that fail for a reason that passes.
package pace

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"kelix/loop/fault"
)

const (
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 30 * time.Second
	// A service that stays out of reach is reported after about six seconds.
	mostFailures = 6
)

// Limit is a steady rate, and how many requests may go at once after a pause.
type Limit struct {
	PerSecond float64
	Burst     int
}

func (l Limit) limiter() *rate.Limiter { return rate.NewLimiter(rate.Limit(l.PerSecond), l.Burst) }

// Refusal is a service's answer that requests come too fast.
type Refusal struct{ Wait time.Duration }

func (r Refusal) Error() string { return "over the rate limit for " + r.Wait.String() }

// Lanes runs requests one at a time in each lane, so that a repeated update
// cannot overwrite a newer one. A lane that waits holds up no other.
type Lanes struct {
	each  Limit
	all   *rate.Limiter
	mu    sync.Mutex
	lanes map[string]*lane
}

type lane struct {
	lock    chan struct{}
	limiter *rate.Limiter
	callers int
}

// New returns lanes with a limit for each, and one for all of them together.
func New(each, all Limit) *Lanes {
	return &Lanes{each: each, all: all.limiter(), lanes: map[string]*lane{}}
}

// Do makes a request in its turn. It waits out every Refusal, and a few faults
// of the kind Later.
func (l *Lanes) Do(ctx context.Context, name string, request func() error) error {
	lane := l.acquire(name)
	defer l.release(lane)
	select {
	case lane.lock <- struct{}{}:
		defer func() { <-lane.lock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for failures := 0; ; {
		for _, limiter := range []*rate.Limiter{lane.limiter, l.all} {
			if err := Sleep(ctx, limiter.Reserve().Delay()); err != nil {
				return err
			}
		}
		err := request()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if !Passes(err) || failures == mostFailures {
			return err
		}
		if err := Sleep(ctx, Backoff(err, failures)); err != nil {
			return err
		}
		if fault.Is(err, fault.Later) {
			failures++
		}
	}
}

func (l *Lanes) acquire(name string) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lanes[name] == nil {
		// Anyone can write to a bot, so lanes at rest must not pile up.
		for other, lane := range l.lanes {
			if lane.callers == 0 && lane.limiter.Tokens() >= float64(l.each.Burst) {
				delete(l.lanes, other)
			}
		}
		l.lanes[name] = &lane{lock: make(chan struct{}, 1), limiter: l.each.limiter()}
	}
	l.lanes[name].callers++
	return l.lanes[name]
}

func (l *Lanes) release(lane *lane) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lane.callers--
}

// Passes reports whether a request that failed with err is worth repeating.
func Passes(err error) bool {
	return errors.As(err, new(Refusal)) || fault.Is(err, fault.Later)
}

// Backoff returns how long to wait after err, given the failures before it.
func Backoff(err error, failures int) time.Duration {
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return max(refusal.Wait, time.Second)
	}
	return min(firstBackoff<<min(failures, 16), longestBackoff)
}

// Sleep waits for the time to pass, or returns the context's error.
func Sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return ctx.Err()
}
