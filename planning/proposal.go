package planning

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// autoApproveProposals makes ready the tasks that kelix proposed, without the fields
// that loosen a rule. An idea that came of an idea still waits, or agents
// could keep each other busy for ever.
func (p *Plan) autoApproveProposals() {
	isIdea := map[string]bool{}
	for _, task := range p.Tasks {
		isIdea[task.ID] = task.Origin != ""
	}
	for _, task := range p.Tasks {
		if task.State == Ready && task.ByRunner && task.Status == StatusBlocked { // an answer is no approval
			task.State, task.Unapproved = Proposed, true
		}
		if task.State == Proposed && task.ByRunner && !isIdea[task.Origin] {
			task.State, task.Allow, task.NoProof, task.Attempts = Ready, nil, false, min(task.Attempts, defaultAttempts)
		}
	}
}

// Unapproved returns the tasks whose status is proposed.
func (p *Plan) Unapproved() []*TaskStatus {
	return slices.DeleteFunc(slices.Clone(p.Tasks), func(t *TaskStatus) bool { return !t.Unapproved })
}

// WithProposed returns the backlog with a task held back as proposed.
func (p *Plan) WithProposed(task *TaskStatus) string {
	return p.backlog.doc.Apply(task.statusEdits(false, StatusProposed)...)
}

// Idea is a task that an executor has thought of.
type Idea struct {
	Title  string `json:"title"`
	Origin string `json:"origin"` // the task that it was doing
}

// WithIdeas returns the backlog with those of the ideas that are new to the
// plan as proposed tasks, and their IDs. The plan must have no unnamed task.
func (p *Plan) WithIdeas(ideas []Idea) (backlog string, ids []string) {
	var lines []string
	seen := map[string]bool{}
	for _, idea := range ideas {
		title := PlainTitle(idea.Title)
		if !strings.ContainsFunc(title, unicode.IsLetter) || seen[Fingerprint(title)] || p.Repeats(title) != nil {
			continue
		}
		seen[Fingerprint(title)], ids = true, append(ids, p.idAssigner.nextID())
		lines = append(lines,
			fmt.Sprintf("%s [ ] %s: %s | status: proposed | by: kelix", p.backlog.bullet(), ids[len(ids)-1], title),
			"  origin: "+originPrefix+idea.Origin)
	}
	// What an open fence hid would be added again and again.
	if len(lines) == 0 || len(p.backlog.doc.Unclosed()) > 0 {
		return p.Source(), nil
	}
	return p.backlog.doc.Apply(p.backlog.doc.InsertLines(len(p.Source()), lines...)), ids
}

// OwnersModel returns the task's model field, unless the owner has yet to approve the task.
func (t *TaskStatus) OwnersModel() string {
	if t.Unapproved {
		return ""
	}
	return t.Model
}
