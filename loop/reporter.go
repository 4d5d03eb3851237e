package loop

import (
	"slices"
	"sync"

	"kelix/loop/event"
)

// reporter hands the workers' events on one at a time, and keeps those for the summary.
type reporter struct {
	mu sync.Mutex
	to func(event.Event)

	landed []event.Landed
	closed []event.PhaseClosed
	flaky  []string
}

func (r *reporter) report(worker int, e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e := e.(type) {
	case event.Landed:
		// A task that is reworked lands again.
		r.landed = append(slices.DeleteFunc(r.landed, func(earlier event.Landed) bool { return earlier.Task == e.Task }), e)
	case event.PhaseClosed:
		r.closed = append(r.closed, e)
	case event.Flaky:
		if !slices.Contains(r.flaky, e.Command) {
			r.flaky = append(r.flaky, e.Command)
		}
	}
	r.to(event.OfWorker{Worker: worker, Event: e})
}

// betweenEvents calls something that shares its state with the events' consumer.
func (r *reporter) betweenEvents(call func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call()
}
