package planning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"kelix/markdown"
)

// Problem is something wrong in a file that the owner wrote.
type Problem struct {
	File    string
	Line    int // 0 if it concerns the whole file
	Cause   string
	Hint    string
	Warning bool // it stops nothing
}

// String returns the place and the cause.
func (p Problem) String() string {
	place := p.File
	if p.Line > 0 {
		place = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if p.Warning {
		return place + ": warning: " + p.Cause
	}
	return place + ": " + p.Cause
}

// Errors returns the problems that are not warnings.
func Errors(problems []Problem) []Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool { return p.Warning })
}

func sortProblems(problems []Problem) {
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}

// Suggest returns a hint that names the choice nearest to a mistyped word, or
// the fallback if none is near.
func Suggest(word string, choices []string, fallback string) string {
	if choice := nearest(word, choices); choice != "" {
		return fmt.Sprintf("did you mean %q?", choice)
	}
	return fallback
}

func nearest(word string, choices []string) string {
	const longestWord = 100
	if len(word) > longestWord {
		return ""
	}
	best, limit := "", 2
	if len(word) > 4 {
		limit = 3
	}
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	for _, choice := range choices {
		if gap := utf8.RuneCountInString(choice) - length; max(gap, -gap) >= limit {
			continue
		}
		if d := levenshtein.ComputeDistance(word, strings.ToLower(choice)); d < limit {
			best, limit = choice, d
		}
	}
	return best
}

// OneLine makes text fit on one line of at most limit bytes, with no control
// characters.
func OneLine(text string, limit int) string {
	const ellipsis = "…"
	var line strings.Builder
	for word := range strings.FieldsFuncSeq(strings.ToValidUTF8(text, "?"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		if line.Len() > limit {
			break
		} else if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	if text = line.String(); len(text) <= limit {
		return text
	}
	cut := limit - len(ellipsis)
	for !utf8.RuneStart(text[cut]) {
		cut--
	}
	return text[:cut] + ellipsis
}

// quote shows the owner's own text inside a message.
func quote(text string) string { return `"` + OneLine(text, 60) + `"` }

// unclosedBlockProblems reports a code fence or comment that swallows the rest of a file,
// if that hides a line which would otherwise count.
func unclosedBlockProblems(file string, doc markdown.Document, counts func(text string) bool) []Problem {
	hidden := doc.Unclosed()
	if !slices.ContainsFunc(hidden, func(line markdown.Line) bool { return counts(line.Text) }) {
		return nil
	}
	what, mark := "code fence", "a matching fence"
	if hidden[0].Kind == markdown.Comment {
		what, mark = "comment", "-->"
	}
	return []Problem{{
		File: Path(file), Line: hidden[0].Number,
		Cause: "this " + what + " is never closed, and hides the rest of the file",
		Hint:  "close it with " + mark,
	}}
}
