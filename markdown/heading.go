package markdown

import (
	"strings"

	"kelix/markdown/lazy"
)

// summaryLevel ranks the <summary> of a <details> below every real heading.
const summaryLevel = 7

// Heading is a title in any of its spellings: "## Title", an underlined
// line, <h2> or <summary>.
type Heading struct {
	Line  Line
	Level int
	Text  string // without tags or bold marks
}

var (
	hashHeading   = lazy.Regexp(`^(#{1,6})[\s\p{Zs}]*([^#].*?)(?:\s+#+)?$`)
	htmlHeading   = lazy.Regexp(`(?i)<h([1-6])[^>]*>|<summary[^>]*>`)
	headingMarkup = lazy.Regexp(`(?i)</?(?:details|summary|h[1-6]|b|strong|em|i|a|code)\b[^>]*>|<!--.*?-->|\*\*`)
)

func findHeadings(lines []Line) []Heading {
	var headings []Heading
	for i, line := range lines {
		if line.Kind != Prose {
			continue
		}
		if level, text := headingAt(lines, i); level > 0 {
			lines[i].Kind = Title
			if strings.ContainsAny(text, "<*") {
				text = strings.TrimSpace(headingMarkup().ReplaceAllString(text, ""))
			}
			headings = append(headings, Heading{Line: lines[i], Level: level, Text: text})
		}
	}
	return headings
}

func headingAt(lines []Line, i int) (level int, text string) {
	text = Visible(lines[i].Text)
	switch text[0] {
	case '#':
		// "#12 is related" is prose, and "##Title" is a heading typed in haste.
		if m := hashHeading().FindStringSubmatch(text); m != nil && (len(m[1]) > 1 || !strings.HasPrefix(text[1:], m[2])) {
			return len(m[1]), m[2]
		}
	case '<':
		if m := htmlHeading().FindStringSubmatch(text); m != nil {
			if m[1] == "" {
				return summaryLevel, text
			}
			return int(m[1][0] - '0'), text
		}
	}
	standsAlone := i == 0 || lines[i-1].Kind == Blank
	if standsAlone && lines[i].Indent == 0 && i+1 < len(lines) && isUnderline(lines[i+1].Text) {
		if lines[i+1].Text[0] == '=' {
			return 1, text
		}
		return 2, text
	}
	return 0, ""
}

func isUnderline(text string) bool {
	return len(text) > 1 && (strings.Trim(text, "=") == "" || strings.Trim(text, "-") == "")
}
