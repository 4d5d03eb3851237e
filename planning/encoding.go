package planning

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"kelix/internal/plansize"
	"kelix/markdown"
)

const saveHint = "save it as UTF-8"

// Unreadable returns the problem, if any, that keeps a file from being read as
// lines of text. The file is named as it is to be shown.
func Unreadable(file, text string) *Problem {
	if strings.Contains(text, "\x00") || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return &Problem{File: file, Line: 1, Cause: "the file is not UTF-8 text (it may be UTF-16 that is damaged or has no byte order mark)", Hint: saveHint}
	}
	return tooLarge(file, plansize.OfLines(text))
}

// Garbled warns of the first byte that is not UTF-8. Nothing in a file says
// which older encoding it is in, so such bytes are kept but not understood.
func Garbled(file, text string) []Problem {
	if utf8.ValidString(text) {
		return nil
	}
	at := 0
	for at = range text {
		if r, size := utf8.DecodeRuneInString(text[at:]); r == utf8.RuneError && size == 1 {
			break
		}
	}
	return []Problem{{File: file, Line: plansize.LineAt(text, at), Cause: "this line is not UTF-8, so some of its characters cannot be read", Hint: saveHint, Warning: true}}
}

// isMostlyUnreadable reports whether too little of a text is readable to act on.
func isMostlyUnreadable(text string) bool {
	if utf8.ValidString(text) {
		return false
	}
	foreign := 0
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			foreign++
		}
	}
	return foreign > len(text)/2
}

// colourCodeProblems reports the tasks that came from a terminal with its colour codes,
// which keep them from being list items.
func colourCodeProblems(doc markdown.Document) (problems []Problem) {
	for _, line := range doc.Lines {
		if line.Kind == markdown.Prose && line.Indent == 0 && line.Text[0] == '\x1b' && strings.Contains(line.Text, "[ ]") {
			problems = append(problems, Problem{File: Path(BacklogFile), Line: line.Number, Cause: "this line starts with a terminal's colour code, so it is not a task", Hint: "remove the codes"})
		}
	}
	return problems
}

// foldRune maps a text to lower case without its spaces.
func foldRune(r rune) rune {
	if markdown.IsSpace(r) {
		return -1
	}
	return unicode.ToLower(r)
}

// tooLarge returns the problem for an excess, or nil for none.
func tooLarge(file string, excess *plansize.Excess) *Problem {
	if excess == nil {
		return nil
	}
	return &Problem{File: file, Line: excess.Line, Cause: "the file has " + excess.What, Hint: excess.Hint}
}

// parseFile returns a problem if the whole of a plan file is unsafe to act on.
func parseFile(file, source string) (markdown.Document, *Problem) {
	if problem := Unreadable(Path(file), source); problem != nil {
		return markdown.Document{}, problem
	}
	if problem := tooLarge(Path(file), plansize.OfLongLine(source)); problem != nil {
		return markdown.Document{}, problem
	}
	doc := markdown.Parse(source)
	if problem := tooLarge(Path(file), plansize.OfItems(doc)); problem != nil {
		return doc, problem
	}
	for _, line := range doc.Lines {
		isMarker := strings.HasPrefix(line.Text, "<<<<<<<") || strings.HasPrefix(line.Text, ">>>>>>>")
		if isMarker && line.Indent == 0 && line.Kind != markdown.Code {
			return doc, &Problem{File: Path(file), Line: line.Number, Cause: "the file holds merge-conflict markers", Hint: "resolve the conflict and remove the markers"}
		}
	}
	return doc, nil
}
