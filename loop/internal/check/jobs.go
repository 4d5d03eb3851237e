package check

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"kelix/markdown/lazy"
)

// Jobs has a place for each run of the checks that [verify] jobs allows at once. Any goroutine may use it.
type Jobs struct {
	places  *semaphore.Weighted
	size    int64
	workers int
	// isSerial is set once the checks have shown that they cannot run side by side.
	isSerial atomic.Bool
}

// NewJobs returns the places for a run with some workers.
func NewJobs(size, workers int) *Jobs {
	return &Jobs{places: semaphore.NewWeighted(int64(size)), size: int64(size), workers: workers}
}

// take waits for one place, or for all of them.
func (j *Jobs) take(ctx context.Context, isAlone bool) (release func(), err error) {
	places := int64(1)
	if isAlone || j.isSerial.Load() {
		places = j.size
	}
	if j.places.Acquire(ctx, places) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { j.places.Release(places) }, nil
}

var inUse = lazy.Regexp(`(?i)address already in use|EADDRINUSE|port is already (?:allocated|in use)|database is locked|is already in use by container`)

// waitIfInUse reports whether a failure looks like another worker's doing, and is worth one more try after those so far.
// An agent that runs the tests by itself takes no place, so only waiting helps against it.
func (j *Jobs) waitIfInUse(ctx context.Context, ran *Command, tries int) bool {
	const mostTries = 8 // which wait about two minutes in all
	if j.workers == 1 || ran == nil || ran.Passed() || tries >= mostTries || !inUse().MatchString(ran.Output) {
		return false
	}
	if j.isSerial.Swap(true) && tries > 1 {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second << (tries - 1)):
		}
	}
	return true
}
