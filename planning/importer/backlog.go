package importer

import (
	"cmp"
	"strings"
	"unicode"

	"kelix/markdown"
	"kelix/planning"
)

// writeBacklog puts each new task beside its neighbours in the source, since
// the order of the file is the order of the run.
func (m *merger) writeBacklog() string {
	doc := markdown.Parse(m.text.Backlog)
	next := make([]*task, len(m.source.tasks)+1) // the first live task from each index on
	for i := len(m.source.tasks) - 1; i >= 0; i-- {
		if next[i] = next[i+1]; m.tasks[m.source.tasks[i]].existing.isUnarchived() {
			next[i] = m.source.tasks[i]
		}
	}
	var out insertions
	var before *existingItem
	heading := ""
	for i, t := range m.source.tasks {
		own := m.heading(t)
		if existing := m.tasks[t].existing; existing != nil {
			if existing.isUnarchived() {
				before, heading = existing, own
			}
			continue
		}
		at, margin := len(doc.Source), ""
		switch {
		case next[i] != nil && own != heading && (before == nil || m.heading(next[i]) == own):
			after := m.tasks[next[i]].existing
			at, margin, heading = after.span.Start, after.margin, own
		case before != nil:
			at, margin = before.span.End, before.margin
		}
		if own != heading {
			out.add(at, "", own, "")
		}
		heading = own
		out.add(at, m.taskLines(t, margin)...)
	}
	return out.apply(doc, "# Backlog")
}

func (m *merger) heading(t *task) string {
	if t.phase != nil {
		return "## " + m.phaseName(t.phase)
	}
	return "## " + planning.PlainLine(cmp.Or(t.section, m.source.name), longestTitle)
}

func (m *merger) taskHead(t *task) string {
	box := "[ ] "
	if t.done {
		box = "[x] "
	}
	return box + m.tasks[t].id + ": " + taskTitle(t)
}

func (m *merger) taskLines(t *task, margin string) []string {
	at := m.tasks[t]
	var deps, reqs []string
	for _, dep := range at.deps {
		deps = append(deps, m.tasks[dep].id)
	}
	for _, r := range at.reqs {
		reqs = append(reqs, m.requirements[r].id)
	}
	phase, fields := "", ""
	if t.phase != nil && !m.phases[t.phase].isArchived() {
		phase = m.phases[t.phase].id
	}
	for _, f := range [][2]string{{"phase", phase}, {"deps", strings.Join(deps, ", ")}, {"req", strings.Join(reqs, ", ")}, {"review", t.review}} {
		if f[1] != "" {
			fields += " | " + f[0] + ": " + f[1]
		}
	}
	if fields == "" && !strings.ContainsFunc(at.id, unicode.IsDigit) {
		fields = " | by: owner" // a word is an ID only on a line with fields
	}
	notes := t.notes
	if len(t.title) > longestTitle {
		notes = paragraphs(t.title, notes)
	}
	lines := append([]string{margin + "- " + m.taskHead(t) + fields}, blockQuote(margin+"  ", notes)...)
	return append(lines, margin+"  "+newSourceNote(m.origin, t.key, t.title).String())
}

// insertions gathers lines by offset, so that a file without a final newline
// gets only one.
type insertions struct{ lines map[int][]string }

func (in *insertions) add(at int, lines ...string) {
	if in.lines == nil {
		in.lines = map[int][]string{}
	}
	in.lines[at] = append(in.lines[at], lines...)
}

// apply gives the title to a file that had nothing in it.
func (in *insertions) apply(doc markdown.Document, title string) string {
	var edits []markdown.Edit
	for at, lines := range in.lines {
		if len(doc.Lines) == 0 {
			lines = append([]string{title}, lines...)
		}
		if lines[0] == "" && strings.HasSuffix(doc.Source[:at], doc.Newline()+doc.Newline()) {
			lines = lines[1:]
		}
		edits = append(edits, doc.InsertLines(at, lines...))
	}
	return doc.Apply(edits...)
}
