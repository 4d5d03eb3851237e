// Package research holds the notes that the researcher writes for the planner,
// and says how long each may be believed.
package research

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/markdown"
	"kelix/planning"
)

const folder = "research"

// Files are what a piece of research consists of, from the plan's folder.
var Files = []string{folder + "/SUMMARY.md", folder + "/STACK.md", folder + "/ARCHITECTURE.md", folder + "/PITFALLS.md"}

// expiryDays is how long a note lasts, by its volatility.
var expiryDays = map[string]int{"high": 30, "medium": 90, "low": 365}

// Note is one file of research.
type Note struct {
	File       string
	Text       string
	Confidence string
	Volatility string
	// Expires is the last day on which it is fresh, as YYYY-MM-DD. A note
	// without one is the owner's, and lasts.
	Expires string

	expiry     markdown.Line
	hasSources bool
}

// Notes returns the Markdown files in the plan's research folder.
func Notes(files branch.Files) (notes []Note) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Dir(name) == folder && path.Ext(name) == ".md" {
			notes = append(notes, parse(name, files[name].Text))
		}
	}
	return notes
}

// parse takes the first of each field, in front matter or in the text.
func parse(file, text string) Note {
	note := Note{File: file, Text: text}
	for _, line := range slices.Backward(markdown.Parse(text).Lines) {
		key, value, _ := strings.Cut(strings.ToLower(line.Text), ":")
		value, _, _ = strings.Cut(strings.TrimLeft(value, "*_`\"' \t"), " ")
		value = strings.TrimRight(value, "*_`\"'.,;")
		switch strings.Trim(key, "#-*_> ") {
		case "confidence":
			note.Confidence = value
		case "volatility":
			note.Volatility = value
		case "sources", "source", "references":
			note.hasSources = true
		case "expires", "expiry", "expiry date", "expires_at", "valid until":
			day := value[:min(len(value), len(time.DateOnly))]
			if _, err := time.Parse(time.DateOnly, day); err == nil {
				note.Expires, note.expiry = day, line
			}
		}
	}
	return note
}

// HasExpired reports whether the note is past its last day.
func (n Note) HasExpired(now time.Time) bool {
	return n.Expires != "" && n.Expires < now.Format(time.DateOnly)
}

// Stamp returns a note that was just written in place of an old one, with the
// fields that it lacks. What it does not vouch for gets the doubtful value.
func Stamp(text, old string, now time.Time) string {
	note := parse("", text)
	var fields []string
	if note.Confidence == "" {
		fields = append(fields, "confidence: low")
	}
	days, known := expiryDays[note.Volatility]
	if !known {
		days = expiryDays["high"]
	}
	if note.Volatility == "" {
		fields = append(fields, "volatility: high")
	}
	if !note.hasSources {
		fields = append(fields, "sources: none given")
	}
	doc, expires := markdown.Parse(text), now.AddDate(0, 0, days).Format(time.DateOnly)
	var edits []markdown.Edit
	switch {
	case note.Expires == "":
		fields = append(fields, "expires: "+expires)
	case note.Expires == parse("", old).Expires || note.Expires > expires:
		at := note.expiry.At + strings.Index(note.expiry.Text, note.Expires)
		edits = append(edits, markdown.Edit{Span: markdown.Span{Start: at, End: at + len(note.Expires)}, Text: expires})
	}
	switch {
	case len(fields) == 0:
	case len(doc.Lines) > 1 && doc.Lines[0].Text == "---":
		edits = append(edits, doc.InsertLines(doc.Lines[1].Span.Start, fields...))
	default:
		edits = append(edits, doc.InsertLines(len(text)-len(strings.TrimPrefix(text, "\ufeff")), slices.Concat([]string{"---"}, fields, []string{"---", ""})...))
	}
	return doc.Apply(edits...)
}

// Expired warns of each note that the planner no longer gets.
func Expired(files branch.Files, now time.Time) (problems []planning.Problem) {
	for _, note := range Notes(files) {
		if note.HasExpired(now) {
			problems = append(problems, planning.Problem{
				File: planning.Path(note.File), Line: note.expiry.Number, Warning: true,
				Cause: "this research expired on " + note.Expires + ", so the planner does not get it",
				Hint:  "run kelix research again, or move the date if it still holds",
			})
		}
	}
	return problems
}
