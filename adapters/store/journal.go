package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"kelix/loop/event"
)

const (
	journalFile = "journal.jsonl"
	// liveFile has every event of the run at work, also those too small for the journal.
	liveFile = "live.jsonl"
)

type journalLine struct {
	Time   time.Time       `json:"time"`
	Branch string          `json:"branch"`
	Worker int             `json:"worker,omitempty"`
	Event  string          `json:"event"`
	Data   json.RawMessage `json:"data"`
}

// Journal writes one run's events, a JSON object a line. No run depends on
// them, so a failure to write stops none.
type Journal struct {
	store      Store
	branch     string
	kept, live *os.File // opened by the first event, which only the lock's holder has
}

// Journal returns the journal for a run on a branch. Close ends it.
func (s Store) Journal(branch string) *Journal { return &Journal{store: s, branch: branch} }

// Record appends an event.
func (j *Journal) Record(e event.Event) {
	worker, e := event.Split(e)
	data, err := json.Marshal(e)
	if err != nil {
		return
	}
	line, err := json.Marshal(journalLine{time.Now().UTC(), j.branch, worker, e.Name(), json.RawMessage(j.store.Secrets.Scrub(string(data)))})
	if err != nil {
		return
	}
	if j.live == nil {
		j.open()
	}
	line = append(line, '\n')
	_, _ = j.live.Write(line)
	switch e.(type) {
	case event.StepStarted, event.Activity, event.ContextUsed:
	default:
		_, _ = j.kept.Write(line)
	}
}

func (j *Journal) open() {
	os.Remove(j.store.path(liveFile))
	j.live, _ = os.OpenFile(j.store.path(liveFile), os.O_CREATE|os.O_WRONLY, 0o600)
	j.kept, _ = os.OpenFile(j.store.path(journalFile), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	// A line that was cut short must not spoil the next.
	last := []byte{'\n'}
	if info, err := j.kept.Stat(); err == nil && info.Size() > 0 {
		if _, _ = j.kept.ReadAt(last, info.Size()-1); last[0] != '\n' {
			_, _ = j.kept.WriteString("\n")
		}
	}
}

// Close ends the run's journal.
func (j *Journal) Close() {
	if info, err := j.live.Stat(); err == nil && isSameFile(info, j.store.path(liveFile)) {
		os.Remove(j.store.path(liveFile))
	}
	j.live.Close()
	j.kept.Close()
}

func isSameFile(info fs.FileInfo, path string) bool {
	there, err := os.Stat(path)
	return err == nil && os.SameFile(info, there)
}

// ReadJournal visits a branch's events, oldest first.
func (s Store) ReadJournal(branch string, visit func(time.Time, event.Event)) error {
	data, err := os.ReadFile(s.path(journalFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for text := range bytes.Lines(data) {
		if line, e := decodeLine(text); e != nil && line.Branch == branch {
			visit(line.Time, e)
		}
	}
	return err
}

func decodeLine(text []byte) (line journalLine, e event.Event) {
	if json.Unmarshal(text, &line) != nil {
		return line, nil
	}
	if e = event.Decode(line.Event, line.Data); e == nil {
		return line, nil
	}
	return line, event.OfWorker{Worker: line.Worker, Event: e}
}
