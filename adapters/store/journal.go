package store

import (
	"encoding/json"
	"time"

	"kelix/loop/event"
)

type journalLine struct {
	Time  time.Time   `json:"time"`
	Event string      `json:"event"`
	Data  event.Event `json:"data"`
}

// Journal appends an event to the journal, one JSON object a line. No run
// depends on the journal, so a failure to write it stops none.
func (s Store) Journal(e event.Event) {
	if _, isStep := e.(event.StepStarted); isStep {
		return
	}
	line, err := json.Marshal(journalLine{Time: time.Now().UTC(), Event: e.Name(), Data: e})
	if err == nil {
		_ = appendTo(s.path("journal.jsonl"), append(line, '\n'))
	}
}
