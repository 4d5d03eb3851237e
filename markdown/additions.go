package markdown

import "strings"

// Addition is a run of lines that one document has and an earlier one lacks.
type Addition struct {
	Before int // the index of the earlier document's line that follows it
	Lines  []string
}

// Additions returns what a later version adds to the document. If it has also
// lost a line, that is returned instead. Blank lines, trailing space and line
// endings are not missed.
func (d Document) Additions(later Document) (added []Addition, lost *Line) {
	at := 0
	var pending []string
	flush := func() {
		if strings.TrimSpace(strings.Join(pending, "")) != "" {
			added = append(added, Addition{at, pending})
		}
		pending = nil
	}
	for _, line := range later.Lines {
		next := at
		for line.Text != "" && next < len(d.Lines) && d.Lines[next].Text == "" {
			next++
		}
		if next < len(d.Lines) && sameLine(d.Lines[next], line) && (line.Text != "" || pending == nil) {
			if pending != nil && next > at && strings.TrimSpace(pending[len(pending)-1]) == "" {
				pending = pending[:len(pending)-1] // the document has that blank line
			}
			flush()
			at = next + 1
		} else {
			pending = append(pending, later.Margin(line)+line.Text)
		}
	}
	flush()
	for i := at; i < len(d.Lines); i++ {
		if d.Lines[i].Text != "" {
			return nil, &d.Lines[i]
		}
	}
	return added, nil
}

func sameLine(a, b Line) bool { return a.Text == b.Text && (a.Indent == b.Indent || a.Text == "") }

// Graft returns the text of a document with additions that were made to d. If
// it has been edited since, each goes before the next line that is still there.
func (d Document) Graft(added []Addition, onto Document) string {
	starts := map[string][]int{}
	for i, line := range onto.Lines {
		starts[line.Text] = append(starts[line.Text], i)
	}
	var edits []Edit
	var atEnd []string
	for _, addition := range added {
		at := addition.Before
		if onto.Source != d.Source {
			at = d.findLine(at, onto, starts)
		}
		if at < len(onto.Lines) {
			edits = append(edits, onto.InsertLines(onto.Lines[at].Span.Start, addition.Lines...))
		} else {
			atEnd = append(atEnd, addition.Lines...)
		}
	}
	if atEnd != nil {
		edits = append(edits, onto.InsertLines(len(onto.Source), atEnd...))
	}
	return onto.Apply(edits...)
}

// findLine finds the place of a line in an edited document.
func (d Document) findLine(from int, onto Document, starts map[string][]int) int {
	for i := from; i < len(d.Lines); i++ {
		if line := d.Lines[i]; line.Text != "" && line.Indent == 0 && len(starts[line.Text]) == 1 {
			at := starts[line.Text][0]
			for d.Lines[from].Text == "" && at > 0 && onto.Lines[at-1].Text == "" {
				at--
			}
			return at
		}
	}
	return len(onto.Lines)
}

// Append returns the document with paragraphs added at its end, after a blank line.
func (d Document) Append(lines ...string) string {
	if n := len(d.Lines); n > 0 && d.Lines[n-1].Text != "" {
		lines = append([]string{""}, lines...)
	}
	return d.Apply(d.InsertLines(len(d.Source), lines...))
}
