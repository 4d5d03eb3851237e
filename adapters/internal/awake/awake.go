// Package awake measures the time in which this process could run. Time limits
// go by it, so that a machine that sleeps, or a run that is stopped and
// continued, uses none of them up.
package awake

import (
	"context"
	"math"
	"sync"
	"time"
)

const (
	tick = 100 * time.Millisecond
	// longestGap is the most that counts between two ticks. It is never nothing,
	// so that a machine which is only overloaded still reaches its limits.
	longestGap = 5 * tick
)

// Stopwatch ticks by itself, so a caller that is slow to read it causes no pause.
type Stopwatch struct {
	mutex   sync.Mutex
	last    time.Time
	elapsed time.Duration
	stop    context.CancelFunc
}

// Start returns a running stopwatch, which the caller must stop.
func Start() *Stopwatch {
	ctx, stop := context.WithCancel(context.Background())
	w := &Stopwatch{last: time.Now(), stop: stop}
	go w.runFor(ctx, math.MaxInt64)
	return w
}

// Stop ends the ticking.
func (w *Stopwatch) Stop() { w.stop() }

// Elapsed returns the time since the start, without the pauses.
func (w *Stopwatch) Elapsed() time.Duration {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	now := time.Now()
	w.elapsed, w.last = w.elapsed+min(now.Sub(w.last), longestGap), now
	return w.elapsed
}

// runFor ticks until the limit is reached or the context ends.
func (w *Stopwatch) runFor(ctx context.Context, limit time.Duration) {
	for left := limit; left > 0; left = limit - w.Elapsed() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(tick, left)):
		}
	}
}

// WithTimeout is context.WithTimeout without the pauses. The time-out shows in
// the context's cause, as context.DeadlineExceeded.
func WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	w := &Stopwatch{last: time.Now()}
	go func() {
		w.runFor(ctx, limit)
		cancel(context.DeadlineExceeded)
	}()
	return ctx, func() { cancel(nil) }
}

// AfterFunc is time.AfterFunc without the pauses.
func AfterFunc(limit time.Duration, do func()) (stop func()) {
	ctx, cancel := WithTimeout(context.Background(), limit)
	forget := context.AfterFunc(ctx, do)
	return func() {
		forget()
		cancel()
	}
}

// Wait reports whether the channel is closed within the limit.
func Wait(done <-chan struct{}, limit time.Duration) bool {
	ctx, cancel := WithTimeout(context.Background(), limit)
	defer cancel()
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}
