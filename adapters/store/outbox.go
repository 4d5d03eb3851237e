package store

import (
	"encoding/json"
	"time"
)

const outboxFile = "outbox.jsonl"

// Outbox is what the owner's channels have been told, and have yet to be. It
// knows a channel by its name, never by its URL.
type Outbox struct {
	Queues map[string]Queue   `json:"queues,omitempty"` // by channel
	Landed map[string]Harvest `json:"landed,omitempty"` // by branch
}

// Harvest is what has landed and is in no letter yet.
type Harvest struct {
	Count int          `json:"count"`
	First []LandedTask `json:"first"`
	// IsForRequests is set if the work is not on the base, but goes to a forge.
	IsForRequests bool `json:"is_for_requests,omitempty"`
}

// LandedTask is one task of a harvest.
type LandedTask struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Commit string `json:"commit"`
	Proof  string `json:"proof,omitempty"` // the grade, with the first tests or the reason
}

// Queue is one channel's part of the outbox.
type Queue struct {
	// Told has, by branch, the keys of what still stands and has had its letter.
	Told    map[string][]string `json:"told,omitempty"`
	Letters []Letter            `json:"letters,omitempty"` // oldest first
	Failure string              `json:"failure,omitempty"` // of the last try
	Since   time.Time           `json:"since,omitzero"`    // when the tries began to fail
	Dropped int                 `json:"dropped,omitempty"` // letters given up on
	DropAt  time.Time           `json:"drop_at,omitzero"`  // when the last of them was
}

// Letter is a message that waits to be sent.
type Letter struct {
	ID        string          `json:"id"`
	Message   json.RawMessage `json:"message"`
	Urgent    bool            `json:"urgent,omitempty"` // it needs the owner
	Refusals  int             `json:"refusals,omitempty"`
	Overtaken bool            `json:"overtaken,omitempty"` // the channel has taken a later one
}

// Outbox returns the clone's outbox.
func (s Store) Outbox() (Outbox, error) {
	latest, _, err := readLatest[Outbox](s.path(outboxFile))
	return latest, err
}

// UpdateOutbox changes that in one step.
func (s Store) UpdateOutbox(update func(*Outbox)) error {
	return updateLatest(s, s.path(outboxFile), update)
}

// LockChannel returns nil if another process is sending to the channel.
func (s Store) LockChannel(name string) (unlock func(), err error) {
	return s.lock("notify-"+name+".lock", 250*time.Millisecond)
}
