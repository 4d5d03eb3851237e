package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"kelix/loop/event"
)

// workerActivity is what one worker is doing, or did last.
type workerActivity struct {
	Worker  int       `json:"worker"`
	Subject string    `json:"subject"`
	Title   string    `json:"title"`
	Began   time.Time `json:"began"`
	Doing   string    `json:"doing"`
	Outcome string    `json:"outcome"` // "" while it is at work
	Steps   []step    `json:"steps"`

	role string // that is being consulted
	// inAttempt is true while a role's end is not the worker's.
	inAttempt bool
}

// step is a part of a worker's work that has output.
type step struct {
	ID    int    `json:"id"`
	Label string `json:"label"`
	// IsAgent tells an agent's stream of events from JSON that a check prints.
	IsAgent bool `json:"agent"`

	transcript string
}

// workerTracker follows the run at work, once for all clients.
type workerTracker struct {
	mutex    sync.Mutex
	byWorker map[int]workerActivity
	lastStep int
}

func (t *workerTracker) follow(ctx context.Context, runs Runs) {
	for {
		if runs.Running() {
			// A run with nothing to do, as most of cron's are, leaves the last one's output in view.
			begin := sync.OnceFunc(func() { t.byWorker = map[int]workerActivity{} })
			_ = runs.Follow(ctx, func(at time.Time, e event.Event) { // after a failure it starts over
				t.mutex.Lock()
				defer t.mutex.Unlock()
				begin()
				t.apply(at, e)
			})
			t.endAll()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
	}
}

func (t *workerTracker) endAll() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for worker, now := range t.byWorker {
		now.Outcome = cmp.Or(now.Outcome, "ended")
		t.byWorker[worker] = now
	}
}

func (t *workerTracker) current() []workerActivity {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	all := slices.AppendSeq([]workerActivity{}, maps.Values(t.byWorker))
	slices.SortFunc(all, func(a, b workerActivity) int { return a.Worker - b.Worker })
	return all
}

func (t *workerTracker) apply(at time.Time, e event.Event) {
	const mostSteps = 12
	worker, e := event.Split(e)
	worker = max(worker, 1)
	now := t.byWorker[worker]
	begin := func(subject, title string) { now = workerActivity{Subject: subject, Title: title, Began: at} }
	switch e := e.(type) {
	case event.AttemptStarted:
		begin(e.Task, e.Title)
		now.inAttempt = true
	case event.GateStarted:
		begin(e.Phase, "the checks of its gate")
	case event.TipCheckStarted:
		begin("tip", "the checks on the branch as it stands")
	case event.Waiting:
		begin("limit", e.Reason)
		now.Doing = "waiting until " + e.Until.Local().Format(event.TimeFormat)
	case event.RoleStarted:
		if !now.inAttempt || now.Subject != e.Task {
			begin(cmp.Or(e.Task, e.Phase, e.Role), e.Title)
		}
		now.role = e.Role
	case event.RoleEnded:
		if now.role = ""; !now.inAttempt {
			now.Outcome = "ended"
		}
	case event.StepStarted:
		if now.Began.IsZero() {
			begin("checks", "")
		}
		if now.Doing, now.Outcome = stepLabel(e.Step, e.Command), ""; e.Step == event.Agent {
			now.Doing = cmp.Or(now.role, now.Doing)
		}
		if e.Transcript != "" {
			t.lastStep++
			now.Steps = slices.Concat(last(now.Steps, mostSteps-1), []step{{t.lastStep, now.Doing, e.Step == event.Agent, e.Transcript}}) // clients still read the old list
		}
	default:
		if outcome := outcomeOf(e); outcome != "" {
			now.Outcome, now.inAttempt = outcome, false
		}
	}
	if now.Worker = worker; !now.Began.IsZero() {
		t.byWorker[worker] = now
	}
}

func stepLabel(step event.Step, command string) string {
	if command == "" {
		return string(step)
	} else if step == event.Proof {
		command = "trying " + command
	}
	return string(step) + ": " + command
}

// outcomeOf returns "" for an event that ends nothing.
func outcomeOf(e event.Event) string {
	switch e.(type) {
	case event.Landed:
		return "landed"
	case event.PhaseClosed:
		return "closed"
	case event.AttemptFailed, event.GateFailed:
		return "failed"
	case event.Blocked:
		return "blocked"
	case event.Held:
		return "held"
	case event.Asked:
		return "asked"
	case event.Deferred:
		return "deferred"
	}
	return ""
}
