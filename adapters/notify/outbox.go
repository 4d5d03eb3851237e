package notify

import (
	"maps"
	"slices"
	"strings"

	"kelix/adapters/store"
	"kelix/loop/event"
)

// outboxEdit edits the outbox, and reports whether it did.
type outboxEdit func(*store.Outbox) bool

// apply looks before it takes the lock, so that having nothing new costs one read.
func (n *Notifier) apply(edit outboxEdit) {
	outbox, err := n.local.Outbox()
	if err == nil && edit(&outbox) {
		err = n.local.UpdateOutbox(func(o *store.Outbox) { edit(o) })
		for _, c := range n.senders {
			select {
			case c.wake <- struct{}{}:
			default:
			}
		}
	}
	if err != nil {
		n.err = err
	}
}

func (n *Notifier) inEachQueue(edit func(*store.Queue) bool) outboxEdit {
	return func(o *store.Outbox) (changed bool) {
		if o.Queues == nil {
			o.Queues = map[string]store.Queue{}
		}
		for _, c := range n.channels {
			if q := o.Queues[c.name]; edit(&q) {
				o.Queues[c.name], changed = q, true
			}
		}
		return changed
	}
}

// queueOnce queues something that happens once.
func (n *Notifier) queueOnce(m message) outboxEdit {
	m = n.from.prepareMessage(m)
	return n.inEachQueue(func(q *store.Queue) bool {
		enqueue(q, m)
		return true
	})
}

// setAlerts says which alerts of a group stand now. Each channel gets those that
// it has not been told, and forgets the group's others.
func (n *Notifier) setAlerts(group string, alerts ...alert) outboxEdit {
	const mostAtOnce = 10
	return n.inEachQueue(func(q *store.Queue) bool {
		before := q.Told[n.from.Branch]
		told, known := slices.DeleteFunc(slices.Clone(before), func(key string) bool { return strings.HasPrefix(key, group) }), map[string]bool{}
		for _, key := range before {
			known[key] = true
		}
		newCount := 0
		for _, m := range alerts {
			if told = append(told, m.key); known[m.key] {
				continue
			}
			known[m.key] = true
			if newCount++; newCount <= mostAtOnce {
				enqueue(q, n.from.prepareMessage(m.message))
			}
		}
		if newCount > mostAtOnce {
			enqueue(q, n.from.prepareMessage(overflowMessage(newCount-mostAtOnce)))
		}
		slices.Sort(told)
		return n.setTold(q, slices.Compact(told))
	})
}

// forget lets alerts be sent again, should they come back.
func (n *Notifier) forget(isOver func(key string) bool) outboxEdit {
	return n.inEachQueue(func(q *store.Queue) bool {
		return n.setTold(q, slices.DeleteFunc(slices.Clone(q.Told[n.from.Branch]), isOver))
	})
}

func (n *Notifier) setTold(q *store.Queue, keys []string) (changed bool) {
	if q.Told == nil {
		q.Told = map[string][]string{}
	}
	changed = !slices.Equal(keys, q.Told[n.from.Branch])
	if q.Told[n.from.Branch] = keys; len(keys) == 0 {
		delete(q.Told, n.from.Branch)
	}
	return changed
}

// recordLanding keeps a landing on disk until the run's one message about them all.
func (n *Notifier) recordLanding(e event.Landed) outboxEdit {
	const mostListed, longestTitle = 50, 200
	return func(o *store.Outbox) bool {
		landings := o.Landed[n.from.Branch]
		landings.IsForRequests = e.IsForRequest
		if landings.Count++; len(landings.First) < mostListed {
			landings.First = append(landings.First, store.LandedTask{
				ID: n.from.clean(e.Task, longestName), Title: n.from.clean(e.Title, longestTitle), Commit: e.Commit, Proof: n.from.clean(e.Proof, longestTitle),
			})
		}
		if o.Landed == nil {
			o.Landed = map[string]store.Harvest{}
		}
		o.Landed[n.from.Branch] = landings
		return true
	}
}

func (n *Notifier) queueLandings(o *store.Outbox) bool {
	landings, found := o.Landed[n.from.Branch]
	delete(o.Landed, n.from.Branch)
	return found && n.queueOnce(landedMessage(landings))(o)
}

// Prune forgets the channels that the owner has removed, so that one which is
// set again starts afresh.
func (n *Notifier) Prune() {
	n.apply(func(o *store.Outbox) bool {
		before := len(o.Queues) + len(o.Landed)
		maps.DeleteFunc(o.Queues, func(name string, _ store.Queue) bool {
			return !slices.ContainsFunc(n.channels, func(c Channel) bool { return c.name == name })
		})
		if len(n.channels) == 0 {
			o.Landed = nil
		}
		return len(o.Queues)+len(o.Landed) < before
	})
}
