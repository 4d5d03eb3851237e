package notify

import (
	"fmt"
	"slices"
	"time"

	"kelix/adapters/store"
	"kelix/loop/event"
)

const (
	mostQueued = 100
	// refusalsBeforeSkip is how often a message is refused before later ones may pass it.
	refusalsBeforeSkip = 3
	// dropsShownFor is how long the owner hears that messages were given up on.
	dropsShownFor = 7 * 24 * time.Hour
)

// enqueue makes room, if it must, at the cost of the oldest message that asks
// nothing of the owner, or else of the oldest.
func enqueue(q *store.Queue, m message) {
	if len(q.Letters) >= mostQueued {
		drop(q, max(0, slices.IndexFunc(q.Letters, func(l store.Letter) bool { return !l.Urgent })))
	}
	q.Letters = append(q.Letters, store.Letter{ID: m.ID, Message: encode(m), Urgent: m.Event.needsOwner()})
}

func drop(q *store.Queue, at int) {
	if time.Since(q.DropAt) > dropsShownFor {
		q.Dropped = 0
	}
	q.Letters, q.Dropped, q.DropAt = slices.Delete(q.Letters, at, at+1), q.Dropped+1, time.Now().UTC()
}

// recordTry enters how a try went, and reports whether to go on to the next
// message. A channel that is broken refuses too, so a message is given up on
// only once the channel has taken a later one and refuses it still.
func recordTry(q *store.Queue, id string, failed *failure) (goOn bool) {
	at := slices.IndexFunc(q.Letters, func(l store.Letter) bool { return l.ID == id })
	switch {
	case at < 0: // a full queue has dropped it meanwhile
		return failed == nil
	case failed == nil:
		for i := range at {
			q.Letters[i].Overtaken = true
		}
		q.Letters, q.Failure, q.Since = slices.Delete(q.Letters, at, at+1), "", time.Time{}
		return true
	case failed.refused && q.Letters[at].Overtaken:
		drop(q, at)
		return true
	}
	if q.Failure = failed.cause; q.Since.IsZero() {
		q.Since = time.Now().UTC()
	}
	if failed.refused {
		q.Letters[at].Refusals++
	}
	return failed.refused && q.Letters[at].Refusals >= refusalsBeforeSkip
}

// Ailment is something wrong with a channel.
type Ailment struct {
	Channel string
	Text    string
	// Key stays the same for as long as the ailment does.
	Key string
}

// Ailments returns what the outbox knows to be wrong with the channels.
func Ailments(local store.Store, channels []Channel) []Ailment {
	if len(channels) == 0 {
		return nil
	}
	outbox, err := local.Outbox()
	if err != nil {
		return []Ailment{outboxError(err)}
	}
	var ailments []Ailment
	for _, c := range channels {
		q := outbox.Queues[c.name]
		if q.Failure != "" && len(q.Letters) > 0 {
			text := fmt.Sprintf("%s (failing since %s; messages kept for the next run: %d); try kelix notify --test", q.Failure, q.Since.Local().Format(event.TimeFormat), len(q.Letters))
			ailments = append(ailments, Ailment{c.name, text, c.name + " fails"})
		}
		if time.Since(q.DropAt) < dropsShownFor {
			text := fmt.Sprintf("messages given up on, as refused or as too many: %d, the last on %s", q.Dropped, q.DropAt.Local().Format(event.TimeFormat))
			ailments = append(ailments, Ailment{c.name, text, c.name + " drops"})
		}
	}
	return ailments
}

// WithUnusable adds the channels that this process's environment cannot send
// to. That is all there is to say of their failures.
func WithUnusable(ailments []Ailment, channels []Channel) []Ailment {
	for _, c := range channels {
		if cause := c.Unusable(); cause != "" {
			key := c.name + " fails"
			ailments = append(slices.DeleteFunc(ailments, func(a Ailment) bool { return a.Key == key }), Ailment{c.name, cause, key})
		}
	}
	return ailments
}

func outboxError(err error) Ailment { return Ailment{"outbox", err.Error(), "outbox"} }
