package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/charmbracelet/x/ansi"
)

const (
	pollInterval = 200 * time.Millisecond
	// longestOutput is how much of one transcript is sent at a time.
	longestOutput = 64 << 10
)

// output is what a step has printed since the last such event.
type output struct {
	Step int    `json:"step"`
	Text string `json:"text"`
}

// stream knows what one client has been sent. Nothing queues up for a slow
// one: it gets the latest when it is ready.
type stream struct {
	out     io.Writer
	sent    map[string]string // the last data, by event
	offsets map[int]int64     // by step
}

func (d *Dashboard) serveEvents(w http.ResponseWriter, r *http.Request) {
	state := d.states[cmp.Or(r.FormValue("since"), defaultSpan)]
	if state == nil {
		reply(w, http.StatusBadRequest, &problem{Cause: fmt.Sprintf("since cannot be %q", r.FormValue("since")), Hint: "give 24h, 7d or all"})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, "retry: 1000\n\n")
	s := stream{out: w, sent: map[string]string{}}
	for r.Method != http.MethodHead {
		s.sendChanged("state", state.current())
		s.sendWorkers(d.workers.current(), d.parts.Runs)
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-time.After(pollInterval):
		}
	}
}

func (s *stream) sendWorkers(workers []workerActivity, runs Runs) {
	data, _ := json.Marshal(workers) // they hold only what JSON can
	s.sendChanged("lanes", string(data))
	offsets := map[int]int64{}
	for _, activity := range workers {
		for _, step := range activity.Steps {
			var text string
			if text, offsets[step.ID] = runs.TailTranscript(step.transcript, s.offsets[step.ID], longestOutput); text != "" {
				data, _ := json.Marshal(output{step.ID, ansi.Strip(text)}) // likewise
				s.send("output", string(data))
			}
		}
	}
	s.offsets = offsets
}

func (s *stream) sendChanged(name, data string) {
	if s.sent[name] != data {
		s.sent[name] = data
		s.send(name, data)
	}
}

func (s *stream) send(name, data string) {
	_, _ = fmt.Fprintf(s.out, "event: %s\ndata: %s\n\n", name, data) // the flush fails too
}
