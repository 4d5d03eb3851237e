// Package markdown finds the lists and headings of a document, with their
// positions, and edits it without touching any other byte.
//
// Nesting follows indentation as the writer sees it, which is looser than
// CommonMark. What is code or a comment follows CommonMark.
package markdown

import (
	"bytes"
	"strings"
)

const (
	byteOrderMark = "\ufeff"
	tabWidth      = 4
)

// Span is a range of bytes in the source.
type Span struct{ Start, End int }

// Kind says what a line is.
type Kind int

// The kinds of line.
const (
	Blank Kind = iota
	Prose
	ListItem
	Title
	Fence // opens or closes a code block
	Code
	Comment
)

// Line is one line of the source.
type Line struct {
	Number int
	Kind   Kind
	Text   string // without indentation, trailing space or line ending
	Indent int    // in columns
	Span   Span   // the whole line with its ending
	At     int    // where Text starts
}

// Document is parsed Markdown. Its zero value is an empty document.
type Document struct {
	Source   string
	Lines    []Line
	Headings []Heading
	Items    []Item
}

// Parse reads any text; there is no invalid Markdown.
func Parse(source string) Document {
	doc := Document{Source: source, Lines: splitLines(source)}
	markLiterals(source, doc.Lines)
	doc.Items = findItems(doc.Lines)
	doc.Headings = findHeadings(doc.Lines)
	attachBodies(doc.Items, doc.Lines)
	return doc
}

// Newline returns the line ending that the document uses.
func (d Document) Newline() string {
	at := strings.IndexAny(d.Source, "\r\n")
	switch {
	case at < 0 || d.Source[at] == '\n':
		return "\n"
	case strings.HasPrefix(d.Source[at:], "\r\n"):
		return "\r\n"
	default:
		return "\r"
	}
}

// Margin returns the indentation of a line as it was typed.
func (d Document) Margin(line Line) string {
	return d.Source[line.Span.Start:line.At]
}

// Dedent returns the lines with their common indentation removed.
func (d Document) Dedent(lines []Line) string {
	if len(lines) == 0 {
		return ""
	}
	margin, found := "", false
	for _, line := range lines {
		if own := d.Margin(line); line.Text != "" && (!found || len(own) < len(margin)) {
			margin, found = own, true
		}
	}
	var out bytes.Buffer
	for _, line := range lines {
		if line.Text != "" {
			out.WriteString(strings.TrimPrefix(d.Margin(line), margin))
			out.WriteString(line.Text)
		}
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}

func splitLines(source string) []Line {
	lines := make([]Line, 0, strings.Count(source, "\n")+1)
	start := len(source) - len(strings.TrimPrefix(source, byteOrderMark))
	for start < len(source) {
		end, next := len(source), len(source)
		if n := strings.IndexAny(source[start:], "\r\n"); n >= 0 {
			end, next = start+n, start+n+1
			if strings.HasPrefix(source[end:], "\r\n") {
				next++
			}
		}
		text := TrimLeft(source[start:end])
		line := Line{Number: len(lines) + 1, Span: Span{start, next}, At: end - len(text)}
		line.Text = strings.TrimRightFunc(text, IsSpace)
		line.Indent = indentWidth(source[start:line.At])
		if line.Text != "" {
			line.Kind = Prose
		}
		lines = append(lines, line)
		start = next
	}
	return lines
}

func indentWidth(margin string) int {
	width := 0
	for _, r := range Visible(margin) {
		switch r {
		case '\t':
			width += tabWidth - width%tabWidth
		case '\u3000': // the ideographic space is two columns wide
			width += 2
		default:
			width++
		}
	}
	return width
}
