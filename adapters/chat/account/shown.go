package account

import "path/filepath"

// Shown returns the digest of a proposed task as the user last saw it, or "".
func (a *Account) Shown(project, task string) string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.conversation.Shown[filepath.Join(project, task)]
}

// NoteShown records the digests, by task, of what a card has shown.
func (a *Account) NoteShown(project string, digests map[string]string) error {
	return a.editConversation(func(d *conversation) bool {
		for task, digest := range digests {
			d.Shown[filepath.Join(project, task)] = digest
		}
		return true
	})
}
