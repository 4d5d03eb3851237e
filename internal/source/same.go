package source

import (
	"go/scanner"
	gotoken "go/token"
	"slices"
	"strings"
)

// Comments that a compiler or an interpreter obeys.
var directive = pattern(`^(?:#!|//go:|//export |// ?\+build |//line |/// *<reference|#.*\bcoding[:=]|# *frozen_string_literal|/[/*]+ *@jsx)`)

// essentials returns all of a text that is neither comment nor layout.
func essentials(lang language, text string) []string {
	// Whether a line ends with \r\n is layout, and most languages make it \n inside a string too.
	text = strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
	switch lang.family {
	case golang:
		return goEssentials(text)
	case shell:
		if code, ok := shellEssentials(text); ok {
			return code
		}
		return codeLines(text, lang.comment)
	case unread:
		return codeLines(text, lang.comment)
	default:
	}
	var code []string
	ts, comments := lex(lang, text)
	for _, c := range comments {
		if said := text[c.from:c.to]; directive().MatchString(said) {
			code = append(code, strings.TrimSpace(said))
		}
	}
	if lang.family != python {
		return appendEssentials(code, lang, ts, span{0, len(ts)})
	}
	for _, s := range pythonStatements(ts, text) {
		if !isDocstring(ts, s.span) {
			code = appendEssentials(append(code, "\n"+strings.Repeat("\t", s.depth)), lang, ts, s.span)
		}
	}
	return code
}

func appendEssentials(code []string, lang language, ts tokens, s span) []string {
	for i := s.from; i < s.to; i++ {
		if lang.lineEnds && ts.breaksStatement(i) && !ts.is(i-1, ";") {
			code = append(code, ";")
		}
		optional := lang.lineEnds && ts.is(i, ";") && (i+1 == len(ts) || ts.is(i+1, "}"))
		if !optional && !ts.isTrailingComma(i) {
			code = append(code, ts[i].text)
		}
	}
	return code
}

// breaksStatement reports whether the line break before a token ends a statement, in a language where one can.
func (ts tokens) breaksStatement(i int) bool {
	t := ts.at(i)
	if !t.startLine || ts.is(t.parent, "( [") || ts.is(i, "}") || ts.at(i-1).kind >= prose || t.kind == prose {
		return false
	}
	starts := t.kind == word && !ts.is(i, "instanceof in as extends implements") || t.kind == quoted || t.kind == number || ts.is(i, "++ -- @ #")
	continued := ts.is(i-1, "}") && ts.is(i, "else catch finally") || ts.is(i-1, ")") && ts.is(ts[i-1].partner-1, "if for while")
	return ts.is(i-1, "return yield") || starts && !continued && ts.endsOperand(i-1)
}

// isTrailingComma is true for a comma that a formatter may add, and so not for that of a tuple of one.
func (ts tokens) isTrailingComma(i int) bool {
	if !ts.is(i, ",") || !ts.is(i+1, ") ] }") || ts.is(i-1, ", [") {
		return false
	}
	open := ts[i].parent
	applied := ts.endsOperand(open-1) && !ts.at(open).startLine
	return ts.is(i+1, "}") || ts.is(i+1, ")") == applied || ts.seek(open+1, ",") < i
}

func goEssentials(text string) []string {
	var code []string
	var scan scanner.Scanner
	scan.Init(gotoken.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, scanner.ScanComments)
	holdsC := strings.Contains(text, `import "C"`)
	for {
		_, tok, literal := scan.Scan()
		switch {
		case tok == gotoken.EOF:
			return code
		case tok == gotoken.COMMENT && !holdsC && !directive().MatchString(literal):
			continue
		case (tok == gotoken.RBRACE || tok == gotoken.RPAREN) && len(code) > 0 && among(code[len(code)-1], ", ;"):
			code = code[:len(code)-1]
		}
		if literal == "" || tok == gotoken.SEMICOLON {
			literal = tok.String()
		}
		code = append(code, literal)
	}
}

// codeLines serves where there is no lexer: it leaves out only blank lines and those that are all comment.
func codeLines(text, comment string) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return slices.DeleteFunc(lines, func(line string) bool {
		return line == "" || comment != "" && strings.HasPrefix(strings.TrimSpace(line), comment) && !directive().MatchString(line)
	})
}
