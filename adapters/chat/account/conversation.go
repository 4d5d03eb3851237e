package account

import (
	"errors"
	"maps"
	"slices"
	"time"

	"kelix/adapters/chat/channel"
)

const conversationFile = "desk.json"

// conversation is where the conversation stands.
type conversation struct {
	Version   int                  `json:"version"`
	Delivered map[string]time.Time `json:"delivered"`
	Inbox     []channel.Incoming   `json:"inbox"`   // delivered, and not yet begun
	Awaited   string               `json:"awaited"` // the action that the next plain text is for
	Told      map[string][]Need    `json:"pushed"`  // by project
	Shown     map[string]string    `json:"shown"`   // a digest of each proposed task's latest card, by project and task
}

// conversationSchema is the part of the file that every version has.
type conversationSchema struct {
	Version int `json:"version"`
}

func (c conversation) isValid() bool { return c.Version > 0 }

// editConversation changes the conversation only if that can be saved.
func (a *Account) editConversation(change func(*conversation) (changed bool)) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	d := conversation{version, map[string]time.Time{}, slices.Clone(a.conversation.Inbox), a.conversation.Awaited, map[string][]Need{}, map[string]string{}}
	maps.Copy(d.Shown, a.conversation.Shown)
	maps.Copy(d.Delivered, a.conversation.Delivered)
	maps.Copy(d.Told, a.conversation.Told)
	if !change(&d) {
		return nil
	}
	err := writeWithBackup(a.path(conversationFile), d)
	if err == nil {
		a.conversation = d
	}
	return err
}

// Receive puts a message in the inbox, unless it was delivered before.
func (a *Account) Receive(in channel.Incoming) error {
	// No service delivers again after a day.
	const remembered, mostWaiting = 72 * time.Hour, 100
	var full error
	err := a.editConversation(func(d *conversation) bool {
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
	err = a.editConversation(func(d *conversation) bool {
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
	err = a.editConversation(func(d *conversation) bool {
		before, d.Awaited = d.Awaited, reference
		return before != reference
	})
	return before, err
}

// Awaited returns the action that the next plain text is for, or "".
func (a *Account) Awaited() string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.conversation.Awaited
}
