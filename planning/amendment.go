package planning

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"kelix/markdown"
)

// Amendment is a change to a task, field by field. What is nil or empty stays.
type Amendment struct {
	Title             string
	Priority          *int
	Phase             *string
	Deps, Reqs, Files *[]string
	Review            Level
	Status            Status
	Notes             string // added below those that it has
}

// Revision identifies the task's line and notes as they stand.
func (t *TaskStatus) Revision() string { return digest(t.source.item.Line.Text+"\n"+t.Notes, 6) }

func (a Amendment) fields() (fields [][2]string, err error) {
	if a.Priority != nil {
		fields = append(fields, [2]string{"priority", strconv.Itoa(*a.Priority)})
	}
	if a.Phase != nil {
		fields = append(fields, [2]string{"phase", *a.Phase})
	}
	for i, list := range []*[]string{a.Deps, a.Reqs, a.Files} {
		if list != nil {
			fields = append(fields, [2]string{[]string{"deps", "req", "files"}[i], strings.Join(*list, ", ")})
		}
	}
	for _, field := range [][2]string{{"review", string(a.Review)}, {"status", string(a.Status)}} {
		if field[1] != "" {
			fields = append(fields, field)
		}
	}
	for _, field := range fields {
		if strings.ContainsAny(field[1], "|｜`<") || strings.ContainsFunc(field[1], unicode.IsControl) {
			return nil, fmt.Errorf("%s cannot be the value of %s", quote(field[1]), field[0])
		}
	}
	return fields, nil
}

// WithAmended returns the backlog with a task changed. Its text stays text: it
// becomes no other field, task or note of the runner's.
func (p *Plan) WithAmended(task *TaskStatus, a Amendment) (string, error) {
	if a.Status == StatusReady && task.Status == StatusBlocked {
		a.Status = p.runnableStatus(task)
	}
	fields, err := a.fields()
	if err != nil {
		return "", err
	}
	var edits []markdown.Edit
	if !task.source.hasID {
		edits = append(edits, markdown.Insert(task.source.id.Start, task.ID+": "))
	}
	if a.Title != "" {
		edits = append(edits, markdown.Edit{Span: markdown.Span{Start: task.source.id.End, End: task.source.id.End + len(task.Title)}, Text: PlainTitle(a.Title)})
	}
	for _, field := range fields {
		edits = append(edits, task.setField(field[0], field[1]))
	}
	if notes := strings.FieldsFunc(strings.ReplaceAll(a.Notes, "(kelix)", "kelix:"), func(r rune) bool { return r == '\n' || r == '\r' }); len(notes) > 0 {
		// A first line with no key would continue the note above it, even a check.
		if key, _ := cutNote(strings.TrimSpace(notes[0])); key == "" {
			notes[0] = "details: " + notes[0]
		}
		edits = append(edits, p.backlog.addNote(task, notes...))
	}
	return p.backlog.doc.Apply(edits...), nil
}
