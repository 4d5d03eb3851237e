package standin

import (
	"fmt"
	"slices"
)

// OpenIssue opens an issue, and returns its number.
func (f *Forge) OpenIssue(by, title, body string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := &issue{id: f.newID(), number: f.newNumber(), author: by, title: title, body: body}
	f.issues = append(f.issues, i)
	return i.number
}

func (f *Forge) onIssue(number int, do func(*issue)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.issue(number) == nil {
		return fmt.Errorf("there is no issue %d", number)
	}
	do(f.issue(number))
	return nil
}

// Label puts a label on an issue. Anyone may, as with a forge's triage role or its templates.
func (f *Forge) Label(number int, by, label string) error {
	return f.onIssue(number, func(i *issue) {
		if !slices.Contains(i.labels, label) {
			i.labels, i.events = append(i.labels, label), append(i.events, event{id: f.newID(), kind: labelled, by: by, label: label})
		}
	})
}

// Unlabel takes a label off an issue.
func (f *Forge) Unlabel(number int, by, label string) error {
	return f.onIssue(number, func(i *issue) {
		i.labels = filter(i.labels, func(name string) bool { return name != label })
		i.events = append(i.events, event{id: f.newID(), kind: unlabelled, by: by, label: label})
	})
}

// EditIssue gives an issue a title and a body, as its author.
func (f *Forge) EditIssue(number int, title, body string) error {
	return f.onIssue(number, func(i *issue) {
		if title != i.title {
			i.events = append(i.events, event{id: f.newID(), kind: retitled, by: i.author})
		}
		if body != i.body {
			i.events = append(i.events, event{id: f.newID(), kind: rewritten, by: i.author})
		}
		i.title, i.body = title, body
	})
}

// CloseIssue closes an issue.
func (f *Forge) CloseIssue(number int) error {
	return f.onIssue(number, func(i *issue) { i.isClosed = true })
}

// IsIssueOpen reports whether there is such an issue, and it is open.
func (f *Forge) IsIssueOpen(number int) bool {
	isOpen := false
	return f.onIssue(number, func(i *issue) { isOpen = !i.isClosed }) == nil && isOpen
}

func (f *Forge) openIssues(label string) []*issue {
	return filter(f.issues, func(i *issue) bool { return !i.isClosed && (label == "" || slices.Contains(i.labels, label)) })
}
