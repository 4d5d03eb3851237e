package markdown

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Item is a list item at any depth.
type Item struct {
	Line   Line
	Marker string // as typed: "-", "*", "+", "1." or "1)"
	Nested bool   // indented below another item
	Box    *Box   // nil without a checkbox
	Text   string // after the marker and the checkbox
	At     int    // where Text starts
	Body   []Line // everything indented below
	Wrap   []Line // the prose that directly follows, indented or not
	Span   Span   // the item's line and its body
}

// Box is an item's checkbox.
type Box struct {
	Ticked bool
	Inside Span // between the brackets
}

// IsCheckbox reports whether a line's text would be an item with a checkbox
// if it stood outside code and comments.
func IsCheckbox(text string) bool {
	item, ok := parseItem(Line{Text: text})
	return ok && item.Box != nil
}

func findItems(lines []Line) []Item {
	most := 0
	for _, line := range lines {
		if line.Kind == Prose && listMarker(line.Text) != "" {
			most++
		}
	}
	items := make([]Item, 0, most)
	for i, line := range lines {
		if line.Kind != Prose {
			continue
		}
		if item, ok := parseItem(line); ok {
			lines[i].Kind = ListItem
			item.Line = lines[i]
			items = append(items, item)
		}
	}
	return items
}

func parseItem(line Line) (Item, bool) {
	marker := listMarker(line.Text)
	if marker == "" {
		return Item{}, false
	}
	end := line.At + len(line.Text)
	item := Item{Marker: marker, Text: TrimLeft(line.Text[len(marker):])}
	spaced := len(marker)+len(item.Text) < len(line.Text)
	if inside, rest, ok := cutBox(item.Text); ok {
		_, bracket := utf8.DecodeRuneInString(item.Text)
		open := end - len(item.Text) + bracket
		item.Box = &Box{Ticked: Trim(inside) != "", Inside: Span{open, open + len(inside)}}
		item.Text = TrimLeft(rest)
	}
	item.At = end - len(item.Text)
	return item, spaced && marker[0] < utf8.RuneSelf || item.Box != nil
}

func listMarker(text string) string {
	const longestNumber = 9
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	switch {
	case text == "":
		return ""
	case strings.ContainsRune("-*+", rune(text[0])):
		return text[:1]
	case digits > 0 && digits <= longestNumber && digits < len(text) && (text[digits] == '.' || text[digits] == ')'):
		return text[:digits+1]
	}
	// Word processors and input methods type these for a hyphen. They start an
	// item only before a box, since prose has them too.
	if r, size := utf8.DecodeRuneInString(text); r >= utf8.RuneSelf && strings.ContainsRune("•–—－＊", r) {
		return text[:size]
	}
	return ""
}

func cutBox(text string) (inside, rest string, ok bool) {
	for _, brackets := range [][2]string{{"[", "]"}, {"［", "］"}, {"【", "】"}} {
		if opened, opens := strings.CutPrefix(text, brackets[0]); opens {
			inside, rest, ok = strings.Cut(opened, brackets[1])
			isLink := strings.HasPrefix(rest, "(")
			return inside, rest, ok && !isLink && slices.Contains(boxMarks, Trim(inside))
		}
	}
	return "", "", false
}

// boxMarks has the x of Latin, full-width and Cyrillic keyboards.
var boxMarks = []string{"", "x", "X", "ｘ", "Ｘ", "х", "Х"}

// attachBodies gives each item the lines that are indented below it.
func attachBodies(items []Item, lines []Line) {
	var open []*Item
	next, lastText := 0, 0
	closeLast := func() {
		item := open[len(open)-1]
		open = open[:len(open)-1]
		item.Body = lines[item.Line.Number:lastText]
		item.Span = Span{item.Line.Span.Start, lines[lastText-1].Span.End}
	}
	for i, line := range lines {
		if line.Text == "" {
			continue
		}
		for len(open) > 0 && !isNestedIn(line, open[len(open)-1].Line) {
			closeLast()
		}
		lastText = line.Number
		if line.Kind == ListItem {
			items[next].Nested = len(open) > 0
			items[next].Wrap = leadingProse(lines[i+1:])
			open = append(open, &items[next])
			next++
		}
	}
	for len(open) > 0 {
		closeLast()
	}
}

func isNestedIn(line, item Line) bool {
	if line.Kind == ListItem {
		return line.Indent > item.Indent+1 // one stray space makes a sibling
	}
	return line.Indent > item.Indent
}

func leadingProse(lines []Line) []Line {
	n := 0
	for n < len(lines) && lines[n].Kind == Prose && !strings.HasPrefix(lines[n].Text, "</") && !isUnderline(lines[n].Text) {
		n++
	}
	return lines[:n]
}
