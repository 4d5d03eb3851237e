package notify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"kelix/adapters/store"
	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/site"
	"kelix/planning"
)

// Notifier follows one run. It writes to the outbox as things happen, and
// sends from there in the background.
type Notifier struct {
	from     Origin
	local    store.Store
	channels []Channel

	mu       sync.Mutex
	couriers []courier
	stop     func(grace time.Duration) // nil until the couriers are at work
	raised   map[string]message        // the troubles that this run has met, by key
	err      error                     // of the outbox
}

// New returns a run's notifier. It does nothing until it hears of the run.
func New(local store.Store, from Origin, channels []Channel) *Notifier {
	return &Notifier{from: from, local: local, channels: channels, raised: map[string]message{}}
}

// begin sends what earlier runs have left. It comes with the first word from
// the run, so a command that finds another at work leaves the outbox alone.
func (n *Notifier) begin() {
	if n.stop != nil {
		return
	}
	n.apply(n.announce)
	ctx, cancel := context.WithCancel(context.Background())
	over := make(chan struct{})
	var working sync.WaitGroup
	for _, channel := range n.channels {
		c := courier{Channel: channel, from: n.from, local: n.local, wake: make(chan struct{}, 1)}
		n.couriers = append(n.couriers, c)
		working.Go(func() { c.work(ctx, over) })
	}
	n.stop = func(grace time.Duration) {
		defer cancel()
		defer time.AfterFunc(grace, cancel).Stop()
		close(over)
		working.Wait()
	}
}

func (n *Notifier) do(edit change) {
	if len(n.channels) > 0 {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.begin()
		n.apply(edit)
	}
}

// Watch takes all that needs the owner at this moment.
func (n *Notifier) Watch(blockers []planning.Blocker) {
	if len(n.channels) == 0 {
		return
	}
	var matters []matter
	for _, blocker := range blockers {
		matters = append(matters, ofBlocker(blocker))
	}
	n.do(n.stand(blockerGroup, matters...))
}

// Record takes an event of the run.
func (n *Notifier) Record(e event.Event) {
	if len(n.channels) == 0 {
		return
	}
	switch _, e := event.Split(e); e := e.(type) {
	case event.Landed:
		n.do(n.gather(e))
	case event.PhaseClosed:
		n.do(n.post(ofPhase(e)))
	case event.Trouble:
		n.raise(ofTrouble(e))
	case event.StepStarted:
		if e.Step == event.Agent {
			n.do(n.stand(dayGroup))
		}
	case event.AgentEnded:
		if slices.Contains([]site.AgentEnding{site.Done, site.Failed, site.OverBudget}, site.AgentEnding(e.Ending)) {
			n.do(n.stand(roleGroup(event.UsageLimit, e.Role)))
			n.do(n.stand(roleGroup(event.Refusal, e.Role)))
		}
	}
}

func (n *Notifier) raise(group string, m matter) {
	n.do(func(o *store.Outbox) bool {
		n.raised[m.key] = m.message
		return n.stand(group, m)(o)
	})
}

// End takes how the run ended, gives the channels a moment to take what is
// left, and returns what is wrong with them. ctx is the run's.
func (n *Notifier) End(ctx context.Context, summary loop.Summary, err error) []Ailment {
	if len(n.channels) == 0 {
		return nil
	}
	n.do(n.announce)
	grace := 5 * time.Second
	if ctx.Err() != nil {
		grace = time.Second
	} else if !fault.Is(err, fault.Later) && summary.Ending != loop.Stopped {
		n.conclude(summary, err)
	}
	n.stop(grace)
	if n.err != nil {
		return []Ailment{ofOutbox(n.err)}
	}
	return WithUnusable(Ailments(n.local, n.channels), n.channels)
}

// conclude is for a run that went as far as it could: the troubles that it
// has not met are over.
func (n *Notifier) conclude(summary loop.Summary, err error) {
	if summary.Ending == loop.BudgetSpent {
		n.raise(runGroup, ofRunBudget(summary.Left))
	}
	if err != nil && !n.hasTold(err, summary.Blockers) {
		var hint string
		if known, ok := errors.AsType[*fault.Error](err); ok {
			hint = known.Hint
		}
		n.raise(faultGroup, ofFault(err.Error(), hint))
	}
	n.do(n.forget(func(key string) bool {
		_, stands := n.raised[key]
		return !stands && !strings.HasPrefix(key, blockerGroup)
	}))
}

func (n *Notifier) hasTold(err error, blockers []planning.Blocker) bool {
	for _, m := range n.raised {
		if m.Text == err.Error() {
			return true
		}
	}
	return slices.ContainsFunc(blockers, func(b planning.Blocker) bool { return b.Cause == err.Error() })
}
