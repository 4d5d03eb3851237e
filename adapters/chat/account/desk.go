package account

import (
	"errors"
	"maps"
	"slices"
	"time"

	"kelix/adapters/chat/channel"
)

const deskFile = "desk.json"

// desk is where the conversation stands.
type desk struct {
	Version   int                  `json:"version"`
	Delivered map[string]time.Time `json:"delivered"`
	Inbox     []channel.Incoming   `json:"inbox"`   // delivered, and not yet begun
	Awaited   string               `json:"awaited"` // the action that the next plain text is for
	Told      map[string][]Need    `json:"pushed"`  // by project
	Shown     map[string]string    `json:"shown"`   // a digest of each proposed task's latest card, by project and task
}

// deskSchema is the part of the file that every version has.
type deskSchema struct {
	Version int `json:"version"`
}

func (d desk) whole() bool { return d.Version > 0 }

// edit changes the desk only if that can be saved.
func (a *Account) edit(change func(*desk) (changed bool)) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	d := desk{version, map[string]time.Time{}, slices.Clone(a.desk.Inbox), a.desk.Awaited, map[string][]Need{}, map[string]string{}}
	maps.Copy(d.Shown, a.desk.Shown)
	maps.Copy(d.Delivered, a.desk.Delivered)
	maps.Copy(d.Told, a.desk.Told)
	if !change(&d) {
		return nil
	}
	err := writeWithBackup(a.path(deskFile), d)
	if err == nil {
		a.desk = d
	}
	return err
}

// Receive puts a message in the inbox, unless it was delivered before.
func (a *Account) Receive(in channel.Incoming) error {
	// No service delivers again after a day.
	const remembered, mostWaiting = 72 * time.Hour, 100
	var full error
	err := a.edit(func(d *desk) bool {
		if _, repeated := d.Delivered[in.ID]; repeated {
			return false
		}
		if len(d.Inbox) >= mostWaiting {
			full = errors.New("too many messages wait, so one is dropped")
			return false
		}
		maps.DeleteFunc(d.Delivered, func(_ string, at time.Time) bool { return time.Since(at) > remembered })
		d.Delivered[in.ID], d.Inbox = time.Now().UTC(), append(d.Inbox, in)
		return true
	})
	return errors.Join(err, full)
}

// Next takes the oldest message out of the inbox. It is gone before it is acted
// on, so that no crash makes it act twice.
func (a *Account) Next() (in channel.Incoming, ok bool, err error) {
	err = a.edit(func(d *desk) bool {
		if ok = len(d.Inbox) > 0; ok {
			in, d.Inbox = d.Inbox[0], d.Inbox[1:]
		}
		return ok
	})
	return in, ok && err == nil, err
}

// Await names the action that the next plain text is for, or none, and returns
// the one before.
func (a *Account) Await(reference string) (before string, err error) {
	err = a.edit(func(d *desk) bool {
		before, d.Awaited = d.Awaited, reference
		return before != reference
	})
	return before, err
}
