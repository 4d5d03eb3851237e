package notify

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"kelix/adapters/store"
)

const (
	firstRetry = 30 * time.Second
	lastRetry  = 15 * time.Minute
	// longestInlineWait is the longest that a rate limit is waited out on the spot.
	longestInlineWait = 3 * time.Second
)

// sender empties one channel's queue, beside the run.
type sender struct {
	Channel
	from  Origin
	local store.Store
	wake  chan struct{}
}

// sendUntilDone sends whenever it is woken, until the run is over. A channel that has
// failed is left alone for a while, or until the next run.
func (s sender) sendUntilDone(ctx context.Context, over <-chan struct{}) {
	pause := firstRetry
	for isLast := false; ; {
		if s.sendQueue(ctx) {
			if pause = firstRetry; isLast {
				return
			}
			select {
			case <-s.wake:
			case <-over:
				isLast = true
			}
			continue
		}
		failedAt := time.Now()
		select {
		case <-time.After(pause):
			pause = min(2*pause, lastRetry)
		case <-over:
			if isLast = true; time.Since(failedAt) < firstRetry {
				return
			}
		}
	}
}

// sendQueue tries each message once, in order, and reports whether it came to the
// queue's end.
func (s sender) sendQueue(ctx context.Context) bool {
	tried := map[string]bool{}
	if _, found := s.next(tried); !found {
		return true
	}
	unlock, err := s.local.LockChannel(s.name)
	if err != nil || unlock == nil {
		return false // whoever has the lock sends these too
	}
	defer unlock()
	for ctx.Err() == nil {
		queued, found := s.next(tried)
		if !found {
			return true
		}
		tried[queued.ID] = true
		failed := s.sendWithRetry(ctx, queued)
		var goOn bool
		if err := s.local.UpdateOutbox(func(o *store.Outbox) {
			if q, found := o.Queues[s.name]; found {
				goOn = recordTry(&q, queued.ID, failed)
				o.Queues[s.name] = q
			}
		}); err != nil || !goOn {
			return false
		}
	}
	return false
}

func (s sender) next(tried map[string]bool) (store.Letter, bool) {
	outbox, _ := s.local.Outbox() // Ailments names the error
	queue := outbox.Queues[s.name].Letters
	at := slices.IndexFunc(queue, func(l store.Letter) bool { return !tried[l.ID] })
	if at < 0 {
		return store.Letter{}, false
	}
	return queue[at], true
}

// sendWithRetry waits out a brief rate limit, as any burst of messages meets one.
func (s sender) sendWithRetry(ctx context.Context, queued store.Letter) *failure {
	var m message
	if err := json.Unmarshal(queued.Message, &m); err != nil {
		return &failure{cause: "a message in the outbox is damaged", refused: true}
	}
	failed := s.send(ctx, s.from, m)
	if failed == nil || failed.wait == 0 || failed.wait > longestInlineWait {
		return failed
	}
	select {
	case <-time.After(failed.wait):
		return s.send(ctx, s.from, m)
	case <-ctx.Done():
		return failed
	}
}
