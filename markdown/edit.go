package markdown

import (
	"cmp"
	"slices"
	"strings"
)

// Edit replaces a span of the source.
type Edit struct {
	Span Span
	Text string
}

// Insert returns an edit that adds text at an offset.
func Insert(at int, text string) Edit {
	return Edit{Span{at, at}, text}
}

// Tick returns the edit that ticks or clears the box.
func (b Box) Tick(ticked bool) Edit {
	if ticked {
		return Edit{b.Inside, "x"}
	}
	return Edit{b.Inside, " "}
}

// InsertLines returns an edit that adds whole lines at the start of a line or
// at the end of the document, with the document's own line endings.
func (d Document) InsertLines(at int, lines ...string) Edit {
	newline := d.Newline()
	text := strings.Join(lines, newline) + newline
	if before := strings.TrimPrefix(d.Source[:at], byteOrderMark); before != "" && !strings.ContainsAny(before[len(before)-1:], "\r\n") {
		text = newline + text
	}
	return Insert(at, text)
}

// Apply returns the source with the edits made. They must not overlap;
// insertions at one offset keep their order.
func (d Document) Apply(edits ...Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
	})
	var out strings.Builder
	out.Grow(len(d.Source))
	done := 0
	for _, edit := range edits {
		out.WriteString(d.Source[done:edit.Span.Start])
		out.WriteString(edit.Text)
		done = edit.Span.End
	}
	out.WriteString(d.Source[done:])
	return out.String()
}
