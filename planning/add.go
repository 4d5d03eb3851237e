package planning

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kelix/markdown"
)

// WithTask returns the backlog with a task added at its end, and the task's
// ID. The text is a task's line without the checkbox; further lines are notes.
func (p *Plan) WithTask(text string) (backlog, id string, err error) {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	if strings.TrimSpace(text) == "" {
		return "", "", errors.New("the task has no text")
	}
	head := strings.TrimSpace(lines[0])
	if markdown.IsCheckbox(head) {
		head = markdown.Parse(head).Items[0].Text
	}
	alone, problem := ParseBacklog("- [ ] " + head)
	if problem != nil || len(alone.Tasks) == 0 {
		return "", "", errors.New("the task has no readable text")
	}
	// Given fields, "docs: mention it" would make "docs" an ID.
	if id = alone.Tasks[0].ID; !hasDigit(id) {
		id = p.idAssigner.nextID()
		head = id + ": " + head
	}
	lines[0] = p.backlog.bullet() + " [ ] " + head
	for i := range lines[1:] {
		lines[i+1] = "  " + lines[i+1]
	}
	return p.backlog.doc.Apply(p.backlog.doc.InsertLines(len(p.Source()), lines...)), id, nil
}

// bullet returns the bullet that the owner uses.
func (b Backlog) bullet() string {
	if n := len(b.Tasks); n > 0 && len(b.Tasks[n-1].source.item.Marker) == 1 {
		return b.Tasks[n-1].source.item.Marker
	}
	return "-"
}

// PlainLine makes foreign text fit on one line of a plan file, where it must
// not open a comment.
func PlainLine(text string, limit int) string {
	return strings.ReplaceAll(OneLine(text, limit), "<!--", "<! --")
}

// PlainTitle makes foreign text safe between a task's ID and its fields.
func PlainTitle(text string) string {
	const longestTitle = 300
	title := PlainLine(text, longestTitle)
	trial, _ := ParseBacklog("- [ ] T1: " + title + " | by: kelix") // one line of text is readable
	if len(trial.Tasks) == 1 && trial.Tasks[0].Title == title && len(trial.Tasks[0].problems) == 0 {
		return title
	}
	return strings.NewReplacer("|", "¦", "｜", "¦", "`", "'").Replace(title)
}

// Repeats returns the task, here or in the archive, that has a title already.
func (p *Plan) Repeats(title string) *TaskStatus {
	wanted := Fingerprint(title)
	for _, task := range slices.Concat(p.Tasks, p.Archive().Tasks) {
		if Fingerprint(task.Title) == wanted {
			return task
		}
	}
	return nil
}

// DebugText returns the text of a task that mends what a debugger has found.
func DebugText(id, symptom, diagnosis, guidance string) string {
	const longestTitle, longestNote = 120, 2000
	return fmt.Sprintf("%s: %s | status: proposed | by: kelix\nsymptom: %s\ncause: %s\nguidance: %s", id, PlainTitle("fix: "+OneLine(symptom, longestTitle)),
		PlainLine(symptom, longestNote), PlainLine(diagnosis, longestNote), PlainLine(guidance, longestNote))
}

// FixText returns the text of a task that mends a requirement which the owner
// has found unmet.
func (r *RequirementStatus) FixText(id, why string) string {
	const longestTitle, longestWhy = 120, 4000
	return fmt.Sprintf("%s: %s | phase: %s | req: %s\n%s",
		id, PlainTitle("fix "+r.ID+": "+OneLine(why, longestTitle)), r.phase.ID, r.ID, Details("the owner tried "+r.ID+" and did not accept it: "+strings.TrimSpace(why), longestWhy))
}

// Details makes a note of each line of foreign text, so that none can be a field, a check or a task.
func Details(text string, longestLine int) string {
	var notes []string
	for line := range strings.Lines(text) {
		if line = PlainLine(line, longestLine); line != "" {
			notes = append(notes, "details: "+line)
		}
	}
	return strings.Join(notes, "\n")
}
