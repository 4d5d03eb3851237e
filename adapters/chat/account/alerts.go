package account

import (
	"slices"
	"time"
)

// Need is a hold, question or block whose card the user has had.
type Need struct {
	Key    string    `json:"key"`
	Task   string    `json:"task"`
	Branch string    `json:"branch"`
	Told   time.Time `json:"told"`
}

// WasTold reports whether the user has had the card for a need of a project.
func (a *Account) WasTold(project, key string) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.ContainsFunc(a.conversation.Told[project], func(need Need) bool { return need.Key == key })
}

// NoteTold records that they have.
func (a *Account) NoteTold(project string, need Need) error {
	return a.editConversation(func(d *conversation) bool {
		d.Told[project] = append(slices.Clone(d.Told[project]), need)
		return true
	})
}

// Forget drops the needs that have cleared, so that each is news if it comes back.
func (a *Account) Forget(project string, cleared func(Need) bool) error {
	return a.editConversation(func(d *conversation) bool {
		before := d.Told[project]
		d.Told[project] = slices.DeleteFunc(slices.Clone(before), cleared)
		return len(d.Told[project]) != len(before)
	})
}
