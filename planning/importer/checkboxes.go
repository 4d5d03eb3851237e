package importer

import (
	"slices"
	"sort"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	phaseHeading = lazy.Regexp(`(?i)^[^\pL\pN]*(?:phase\s+|fase\s+|阶段\s*)(\d+(?:\.\d+)*[a-z]?|[A-Z])(?:$|[\s.:：—–-]+(.*)$)`)
	unknownBox   = lazy.Regexp(`^\[([-~/>!?.✓✔√✅])\](?:\s+|$)`)
)

// section is a heading with all that stands under it, deeper headings included.
type section struct {
	title string
	level int
	line  int // of the heading
	lines []markdown.Line
}

func (s section) containsLine(line int) bool { return line > s.line && line <= s.line+len(s.lines) }

// checkboxes returns those of a document's boxes that stand in the section.
func (s section) checkboxes(all []checkbox) []checkbox {
	after := func(line int) int {
		return sort.Search(len(all), func(i int) bool { return all[i].Line.Number > line })
	}
	return all[after(s.line):after(s.line+len(s.lines))]
}

// sections returns the headings that match, each up to the next that matches
// too or is no deeper.
func sections(doc markdown.Document, matches func(title string) bool) []section {
	var found []section
	for i, heading := range doc.Headings {
		if !matches(heading.Text) {
			continue
		}
		end := len(doc.Lines)
		for _, next := range doc.Headings[i+1:] {
			if next.Level <= heading.Level || matches(next.Text) {
				end = next.Line.Number - 1
				break
			}
		}
		found = append(found, section{heading.Text, heading.Level, heading.Line.Number, doc.Lines[heading.Line.Number:end]})
	}
	return found
}

// checkbox is a list item with a checkbox of any spelling.
type checkbox struct {
	markdown.Item
	text    string // with its wrapped lines
	done    bool
	heading string
	parent  int // the index of the box that it is nested in, or -1
	wrapped int // how many lines of the body are part of the text
	// A task with no checkbox may have a status, and a row has other columns.
	cancelled bool
	columns   string
}

func checkboxes(doc markdown.Document) []checkbox {
	var found []checkbox
	headings, heading := doc.Headings, ""
	for _, item := range doc.Items {
		for ; len(headings) > 0 && headings[0].Line.Number < item.Line.Number; headings = headings[1:] {
			heading = headings[0].Text
		}
		b := checkbox{Item: item, text: item.Text, heading: heading, parent: len(found) - 1}
		if item.Box != nil {
			b.done = item.Box.Ticked
		} else if m := unknownBox().FindStringSubmatch(item.Text); m != nil {
			b.text, b.done = item.Text[len(m[0]):], strings.ContainsAny(m[1], "✓✔√✅")
		} else {
			continue
		}
		for b.parent >= 0 && found[b.parent].Span.End <= item.Span.Start {
			b.parent = found[b.parent].parent
		}
		more := wrappedLines(item)
		b.text, b.wrapped = strings.Join(append([]string{b.text}, more...), " "), len(more)
		found = append(found, b)
	}
	return found
}

var labelled = lazy.Regexp(`^[*_]*\pL[\pL -]{0,24}[*_]*[:：]|^[>|]`)

// wrappedLines returns the indented lines that continue an item's sentence.
func wrappedLines(item markdown.Item) []string {
	var lines []string
	for _, line := range item.Wrap {
		if line.Indent <= item.Line.Indent || labelled().MatchString(line.Text) {
			break
		}
		lines = append(lines, line.Text)
	}
	return lines
}

// notes returns what is indented below the box, without the boxes that are
// tasks of their own.
func (b checkbox) notes(doc markdown.Document, tasks map[int]checkbox) string {
	return b.columns + textWithout(doc, b.Body[b.wrapped:], tasks)
}

// textWithout returns the lines as text, less the boxes that start on the given lines.
func textWithout(doc markdown.Document, lines []markdown.Line, tasks map[int]checkbox) string {
	var kept []markdown.Line
	end := 0
	for _, line := range lines {
		if b, ok := tasks[line.Number]; ok {
			end = max(end, line.Number+len(b.Body))
		}
		if line.Number > end && line.Text != "---" && line.Text != "</details>" {
			kept = append(kept, line)
		}
	}
	return doc.Dedent(slices.CompactFunc(kept, func(a, b markdown.Line) bool { return a.Kind == markdown.Blank && b.Kind == markdown.Blank }))
}

func byLine(list []checkbox) map[int]checkbox {
	lines := map[int]checkbox{}
	for _, b := range list {
		lines[b.Line.Number] = b
	}
	return lines
}

// warnOfSkippedBoxes names the open checkboxes that are neither tasks nor notes of one.
func (s *Source) warnOfSkippedBoxes(all []checkbox, isTaken func(checkbox) bool) {
	var left []string
	for _, b := range all {
		if b.parent < 0 && !b.done && !isTaken(b) {
			left = append(left, excerpt(b.text))
		}
	}
	s.warnings.addAbout(left, "left out, as open checkboxes outside any task")
}

var fieldLine = lazy.Regexp(`^(?:[-*]\s+)?[*_]*(\pL[\pL ]*?)[*_]*\s*[:：][*_]*\s*(.*)$`)

// field returns the value of the first line such as "**Goal:** text" that has
// one of the labels, with the lines or the list that continue it.
func field(lines []markdown.Line, labels ...string) (value string, found bool) {
	for i, line := range lines {
		m := fieldLine().FindStringSubmatch(line.Text)
		if m == nil || !isOneOf(m[1], labels...) {
			continue
		}
		value = m[2]
		for _, next := range lines[i+1:] {
			continues := next.Kind == markdown.Prose && !strings.HasPrefix(next.Text, "**") && !labelled().MatchString(next.Text) ||
				next.Kind == markdown.ListItem && m[2] == ""
			if !continues {
				break
			}
			value += " " + next.Text
		}
		return strings.TrimSpace(value), true
	}
	return "", false
}
