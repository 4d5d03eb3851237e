package planning

import (
	"slices"
	"strings"

	"kelix/markdown"
)

// The owner's words may run over several lines. Those after the first are stored as a
// quotation, in which no line is a field, a note, a check or another task.
const (
	quoteMark    = ">"
	answerPrefix = "answer: "
	// longestWords bounds a question, and each line of the owner's.
	longestWords = 1 << 20
)

func quoteLine(line string, limit int) string {
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	return strings.TrimSpace(quoteMark + " " + line[:indent] + PlainLine(line, limit))
}

// noteLines returns the lines of a note that has the owner's words after its start.
func noteLines(start, words string) []string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSpace(words)), "\n")
	for i, line := range lines[1:] {
		lines[i+1] = quoteLine(line, longestWords)
	}
	lines[0] = strings.TrimSpace(start + " " + PlainLine(lines[0], longestWords))
	return lines
}

func takesLines(text string) bool {
	return strings.HasPrefix(text, answerPrefix) || strings.HasPrefix(text, reworkPrefix)
}

// wholeNote returns the first line of a note with the quoted ones that belong to it.
func (t *Task) wholeNote(first markdown.Line) []markdown.Line {
	body := t.source.item.Body[first.Number-t.source.item.Body[0].Number:]
	end := 1
	for takesLines(first.Text) && end < len(body) && body[end].Kind == markdown.Prose && strings.HasPrefix(body[end].Text, quoteMark) {
		end++
	}
	return body[:end]
}

// WithOwnersLines returns the task with the owner's words in its notes as they were
// typed. Those notes are for an agent to read, and must never be parsed or stored.
func (t Task) WithOwnersLines() Task {
	lines, isInside := slices.Collect(strings.Lines(t.Notes)), false
	for i, line := range lines {
		text, isQuoted := strings.CutPrefix(strings.TrimLeft(line, " \t"), quoteMark)
		if isInside && isQuoted {
			lines[i] = strings.TrimPrefix(text, " ")
		} else {
			isInside = takesLines(strings.TrimSpace(line))
		}
	}
	t.Notes = strings.Join(lines, "")
	return t
}
