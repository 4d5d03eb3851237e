package loop

import (
	"context"
	"time"

	"kelix/loop/internal/outcome"
)

// withMaxDuration ends a context once a run's time is up; 0 is no limit. It reads the wall
// clock, since timers stand still while a machine sleeps and the owner's morning comes anyway.
func withMaxDuration(parent context.Context, limit time.Duration) (ctx context.Context, release func()) {
	if limit == 0 {
		return parent, func() {}
	}
	ctx, cancel := context.WithCancelCause(parent)
	go func(deadline time.Time) {
		for time.Now().Before(deadline) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(time.Second, time.Until(deadline))):
			}
		}
		cancel(outcome.ErrOutOfTime)
	}(time.Now().Add(limit).Round(0))
	return ctx, func() { cancel(nil) }
}
