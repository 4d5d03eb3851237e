package importer

import (
	"cmp"
	"strings"
	"unicode"

	"kelix/planning"
)

const (
	longestTitle       = 300
	longestRequirement = 2000
)

func taskTitle(t *task) string {
	first, _, _ := strings.Cut(strings.TrimSpace(t.notes), "\n")
	return planning.PlainTitle(cmp.Or(planning.PlainLine(t.title, longestTitle), planning.PlainLine(first, longestTitle), "Untitled"))
}

func requirementText(r *requirement) string {
	return cmp.Or(planning.PlainLine(r.text, longestRequirement), r.key)
}

// blockQuote writes foreign text as a block quote, in which kelix reads no task,
// requirement, heading, fence or verify command.
func blockQuote(indent, text string) []string {
	text = strings.TrimRightFunc(strings.TrimLeft(printable(text), "\n"), unicode.IsSpace)
	var lines []string
	for each := range strings.Lines(text) {
		quoted := strings.TrimRightFunc(indent+"> "+each, unicode.IsSpace)
		if quoted != indent+">" || len(lines) > 0 && lines[len(lines)-1] != quoted {
			lines = append(lines, quoted)
		}
	}
	return lines
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func contextText(text string) string { return strings.Trim(printable(text), "\n") + "\n" }
