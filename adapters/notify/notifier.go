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
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/site"
	"kelix/planning"
)

// Notifier follows one run. It writes to the outbox as things happen, and
// sends from there in the background.
type Notifier struct {
	// Report, if set, returns one on the run so far, for the message at its end.
	Report func() (overview.Report, error)

	from     Origin
	local    store.Store
	channels []Channel

	mu      sync.Mutex
	senders []sender
	stop    func(grace time.Duration) // nil until the senders are at work
	raised  map[string]message        // the troubles that this run has met, by key
	hasNews bool                      // work has landed, or a reviewer has run
	err     error                     // of the outbox
}

// New returns a run's notifier. It does nothing until it hears of the run.
func New(local store.Store, from Origin, channels []Channel) *Notifier {
	return &Notifier{from: from, local: local, channels: channels, raised: map[string]message{}}
}

// startSenders sends what earlier runs have left. It comes with the first word from
// the run, so a command that finds another at work leaves the outbox alone.
func (n *Notifier) startSenders() {
	if n.stop != nil {
		return
	}
	n.apply(n.queueLandings)
	ctx, cancel := context.WithCancel(context.Background())
	over := make(chan struct{})
	var working sync.WaitGroup
	for _, channel := range n.channels {
		c := sender{Channel: channel, from: n.from, local: n.local, wake: make(chan struct{}, 1)}
		n.senders = append(n.senders, c)
		working.Go(func() { c.sendUntilDone(ctx, over) })
	}
	n.stop = func(grace time.Duration) {
		defer cancel()
		defer time.AfterFunc(grace, cancel).Stop()
		close(over)
		working.Wait()
	}
}

func (n *Notifier) editOutbox(edit outboxEdit) {
	if len(n.channels) > 0 {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.startSenders()
		n.apply(edit)
	}
}

// Watch takes all that needs the owner at this moment.
func (n *Notifier) Watch(blockers []planning.Blocker) {
	if len(n.channels) == 0 {
		return
	}
	var alerts []alert
	for _, blocker := range blockers {
		alerts = append(alerts, blockerAlert(blocker))
	}
	n.editOutbox(n.setAlerts(blockerGroup, alerts...))
}

// Record takes an event of the run.
func (n *Notifier) Record(e event.Event) {
	if len(n.channels) == 0 {
		return
	}
	switch _, e := event.Split(e); e := e.(type) {
	case event.Landed:
		n.hasNews = true
		n.editOutbox(n.recordLanding(e))
	case event.PhaseClosed:
		n.editOutbox(n.queueOnce(phaseClosedMessage(e)))
	case event.Trouble:
		n.raiseAlert(troubleAlert(e))
	case event.StepStarted:
		if e.Step == event.Agent {
			n.editOutbox(n.setAlerts(dayGroup))
		}
	case event.AgentEnded:
		n.hasNews = n.hasNews || e.Role == string(config.Reviewer)
		if slices.Contains([]site.AgentEnding{site.Done, site.Failed, site.OverBudget}, site.AgentEnding(e.Ending)) {
			n.editOutbox(n.setAlerts(roleGroup(event.UsageLimit, e.Role)))
			n.editOutbox(n.setAlerts(roleGroup(event.Refusal, e.Role)))
		}
	}
}

func (n *Notifier) raiseAlert(group string, m alert) {
	n.editOutbox(func(o *store.Outbox) bool {
		n.raised[m.key] = m.message
		return n.setAlerts(group, m)(o)
	})
}

// End takes how the run ended, gives the channels a moment to take what is
// left, and returns what is wrong with them. ctx is the run's.
func (n *Notifier) End(ctx context.Context, summary loop.Summary, err error) []Ailment {
	if len(n.channels) == 0 {
		return nil
	}
	if n.hasNews && n.Report != nil && ctx.Err() == nil {
		if report, err := n.Report(); err == nil { // or else the landings go as they are
			n.editOutbox(n.queueRanking(report))
		}
	}
	n.editOutbox(n.queueLandings)
	grace := 5 * time.Second
	if ctx.Err() != nil {
		grace = time.Second
	} else if !fault.Is(err, fault.Later) && summary.Ending != loop.Stopped {
		n.finishRun(summary, err)
	}
	n.stop(grace)
	if n.err != nil {
		return []Ailment{outboxError(n.err)}
	}
	return WithUnusable(Ailments(n.local, n.channels), n.channels)
}

// finishRun is for a run that went as far as it could: the troubles that it
// has not met are over.
func (n *Notifier) finishRun(summary loop.Summary, err error) {
	if summary.Ending == loop.BudgetSpent {
		n.raiseAlert(runGroup, runBudgetAlert(summary.Left))
	}
	if err != nil && !n.hasTold(err, summary.Blockers) {
		var hint string
		if known, ok := errors.AsType[*fault.Error](err); ok {
			hint = known.Hint
		}
		n.raiseAlert(faultGroup, faultAlert(err.Error(), hint))
	}
	n.editOutbox(n.forget(func(key string) bool {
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
