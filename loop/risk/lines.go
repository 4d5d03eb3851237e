package risk

import (
	"hash/fnv"
	"strings"
)

// longestLine bounds what the patterns read of a line.
const longestLine = 400

// line is a line of source that is not blank.
type line struct {
	indent         int
	code           string // without comments and margins
	withoutStrings string // the code without the insides of strings
	comment        string // if that is all there is on the line
	quoted         bool   // it starts inside a string
	digest         uint64 // of all the code, whatever its spacing and style of quotes
}

// span is a kind of string or comment.
type span struct {
	open, close string
	comment     bool
	multiline   bool
	raw         bool   // a backslash escapes nothing
	after       string // if set, the code before it is empty or ends in one of these
}

var heredoc = startsWith(`<<[-~<]? ?['"]?([A-Z_][A-Z_0-9]+)\b`)

// lexer carries what is still open from one line to the next.
type lexer struct {
	language   *language
	inside     *span
	terminator string // of a here-document
}

// linesOf returns nothing for a binary file.
func linesOf(text string, language *language) []line {
	if strings.Contains(text, "\x00") {
		return nil
	}
	var lines []line
	lex := lexer{language: language}
	for raw := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		content := strings.TrimSpace(raw)
		if content == "" {
			continue
		}
		l := line{
			indent: len(raw) - len(strings.TrimLeft(raw, " \t")),
			quoted: lex.terminator != "" || lex.inside != nil && !lex.inside.comment,
		}
		code, bare := lex.split(content)
		l.code, l.withoutStrings, l.digest = truncateLine(code), truncateLine(bare), digest(code)
		if l.code == "" {
			l.comment = truncateLine(content)
		}
		lines = append(lines, l)
	}
	return lines
}

func (lex *lexer) split(text string) (code, bare string) {
	if lex.terminator != "" {
		if strings.TrimRight(text, ";,)") == lex.terminator {
			lex.terminator = ""
		}
		return text, ""
	}
	var kept, unquoted strings.Builder
	for text != "" {
		size, within := 1, lex.inside
		switch {
		case within != nil && strings.HasPrefix(text, within.close):
			size, lex.inside = len(within.close), nil
		case text[0] == '\\' && (within == nil || !within.raw && !within.comment):
			size = min(2, len(text))
		case within == nil:
			if lex.inside = lex.opening(kept.String(), text); lex.inside != nil {
				size = len(lex.inside.open)
			}
		}
		isComment := within != nil && within.comment || lex.inside != nil && lex.inside.comment
		if !isComment {
			kept.WriteString(text[:size])
		}
		if !isComment && (within == nil || lex.inside == nil) {
			unquoted.WriteString(text[:size])
		}
		text = text[size:]
	}
	if lex.inside != nil && !lex.inside.multiline {
		lex.inside = nil
	}
	return kept.String(), unquoted.String()
}

func (lex *lexer) opening(before, text string) *span {
	if lex.language.heredocs && lex.terminator == "" && strings.HasPrefix(text, "<<") {
		lex.terminator, _, _ = heredoc.cut(text[:min(len(text), longestLine)])
	}
	for i := range lex.language.spans {
		s := &lex.language.spans[i]
		if text[0] != s.open[0] || !strings.HasPrefix(text, s.open) {
			continue
		}
		last := strings.TrimSuffix(before, " ")
		if s.after == "" || last == "" || strings.Contains(s.after, last[len(last)-1:]) || strings.Contains(s.after, before[len(before)-1:]) {
			return s
		}
	}
	return nil
}

func truncateLine(text string) string {
	text = strings.TrimSpace(text)
	return text[:min(len(text), longestLine)]
}

func digest(text string) uint64 {
	kept := make([]byte, 0, len(text))
	for _, b := range []byte(strings.TrimRight(text, ",; \t")) {
		if b != ' ' && b != '\t' && b != '"' && b != '\'' {
			kept = append(kept, b)
		}
	}
	sum := fnv.New64a()
	sum.Write(kept)
	return sum.Sum64()
}
