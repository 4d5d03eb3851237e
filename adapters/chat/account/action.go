package account

import (
	"crypto/rand"
	"os"
	"time"

	"kelix/adapters/chat/workspace"
	"kelix/loop/overview"
)

// Kind says what a button does.
type Kind string

// Action is what a button stands for, with exactly what its card showed.
type Action struct {
	Kind    Kind              `json:"kind"`
	User    string            `json:"user"`
	Project workspace.Project `json:"project,omitzero"`
	Used    bool              `json:"used,omitempty"`

	Phase     string              `json:"phase,omitempty"`
	Subject   string              `json:"subject,omitempty"` // a task, requirement, question or name
	Shown     string              `json:"shown,omitempty"`   // the change, revision or text that it must still have
	Text      string              `json:"text,omitempty"`
	Proposals []overview.Proposal `json:"proposals,omitempty"`
}

const actionsFolder = "actions"

// Offer stores an action, and returns a reference that nobody can guess.
func (a *Account) Offer(action Action) (reference string, err error) {
	reference = rand.Text()
	return reference, write(a.path(actionsFolder, reference+".json"), action)
}

// Action returns one that was offered to this user.
func (a *Account) Action(reference string) (Action, bool) {
	if !workspace.ValidName(reference) {
		return Action{}, false
	}
	action, err := read[Action](a.path(actionsFolder, reference+".json"))
	return action, err == nil
}

// Spend marks an action as used.
func (a *Account) Spend(reference string, action Action) error {
	return write(a.path(actionsFolder, reference+".json"), Action{Kind: action.Kind, User: action.User, Project: action.Project, Used: true})
}

// Prune removes the actions of old cards.
func (a *Account) Prune() {
	const kept = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(a.path(actionsFolder)) // there is none before the first button
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > kept {
			os.Remove(a.path(actionsFolder, entry.Name()))
		}
	}
}
