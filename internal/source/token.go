package source

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/chroma"
)

const byteOrderMark = "\uFEFF"

type kind int

const (
	symbol kind = iota // an operator or punctuation; before code is split, all of it
	word
	number
	quoted  // a string, a character or a regular expression, with all that is interpolated
	prose   // the text between JSX tags
	opaque  // a part of the program that is never mutated, such as a tag or a preprocessor line
	comment // never among the tokens
)

// span is a range of bytes or of tokens, without its end.
type span struct{ from, to int }

type token struct {
	kind
	span
	text      string
	startLine bool // a line break comes before it, and no backslash joins the lines
	partner   int  // for a bracket, the other one; else its own index
	parent    int  // the bracket that it is inside, or -1
}

// tokens is a file's code. Its methods take any index, and find nothing beyond the ends.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{kind: comment, partner: i, parent: -1}
	}
	return ts[i]
}

// is reports whether a token is one of a list of words and symbols.
func (ts tokens) is(i int, list string) bool {
	return i >= 0 && i < len(ts) && ts[i].kind <= word && among(ts[i].text, list)
}

// next steps over a token, or over all that it brackets.
func (ts tokens) next(i int) int { return max(i, ts.at(i).partner) + 1 }

// end returns the closing bracket of the group that holds a token.
func (ts tokens) end(i int) int {
	if parent := ts.at(i).parent; parent >= 0 {
		return ts[parent].partner
	}
	return len(ts)
}

// find returns the first of a list that is outside brackets in a span, or the span's end.
func (ts tokens) find(s span, list string) int {
	for i := s.from; i < s.to; i = ts.next(i) {
		if ts.is(i, list) {
			return i
		}
	}
	return s.to
}

// seek is find from a token to the end of its group.
func (ts tokens) seek(i int, list string) int { return ts.find(span{i, ts.end(i)}, list) }

// has reports whether one of a list is in a span, at any depth.
func (ts tokens) has(s span, list string) bool {
	for i := s.from; i < s.to; i++ {
		if ts.is(i, list) {
			return true
		}
	}
	return false
}

func (ts tokens) hasKind(s span, of kind) bool {
	for i := s.from; i < s.to; i++ {
		if ts.at(i).kind == of {
			return true
		}
	}
	return false
}

func (ts tokens) inside(open int) span { return span{open + 1, ts.at(open).partner} }

// split cuts a span at its commas.
func (ts tokens) split(s span) []span {
	var parts []span
	for s.from < s.to {
		comma := ts.find(s, ",")
		parts = append(parts, span{s.from, comma})
		s.from = comma + 1
	}
	return parts
}

// endsOperand reports whether an operator after this token would have two sides.
func (ts tokens) endsOperand(i int) bool {
	switch ts.at(i).kind {
	case word:
		return ts.is(i-1, ".") || !ts.is(i, "return yield await case in of else and or not if elif while match lambda "+
			"import throw new typeof void delete function move mut as const let var extends async export")
	case symbol:
		return ts.is(i, ") ] } ++ --")
	default:
		return ts.at(i).kind != comment
	}
}

// piece is a run of text that the lexer gave one kind.
type piece struct {
	kind
	span
}

// lex returns a text's tokens and, apart from them, its comments.
func lex(lang language, text string) (ts tokens, comments []span) {
	for _, p := range pieces(lang, text) {
		switch p.kind {
		case comment:
			comments = append(comments, p.span)
		case symbol:
			ts = appendCode(ts, text, p.span)
		default:
			ts = append(ts, token{kind: p.kind, span: p.span, text: text[p.from:p.to]})
		}
	}
	return link(ts, text), comments
}

// pieces has the lexer tell code from comments and strings.
func pieces(lang language, text string) []piece {
	var all []piece
	at := len(text) - len(strings.TrimPrefix(text, byteOrderMark))
	if strings.HasPrefix(text[at:], "#!") && !strings.HasPrefix(text[at:], "#![") {
		all = append(all, piece{comment, span{at, through(text, at, "\n")}})
		at = all[0].to
	}
	for at < len(text) {
		all = appendPieces(all, lang, text, at)
		at = all[len(all)-1].to
	}
	return all
}

// appendPieces reads from an offset to the end of the text, or through the first form that needs a correction.
func appendPieces(all []piece, lang language, text string, at int) []piece {
	// The lexers know only \n as the end of a line, and this keeps every offset.
	next, err := lang.lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, strings.ReplaceAll(text[at:], "\r\n", "\n\r")+"\n")
	depth := 0 // of interpolation
	for err == nil && at < len(text) {
		t := next()
		if t == chroma.EOF {
			break
		}
		p := piece{kindOf(lang, t.Type), span{at, advance(text, at, t.Value)}}
		if p.to == at {
			continue
		}
		if depth > 0 {
			p.kind = quoted
		} else if fixed := corrected(lang, text, p, all); fixed.to > at && fixed != p {
			return append(all, fixed)
		}
		if t.Type == chroma.StringInterpol {
			depth = max(0, depth+strings.Count(t.Value, "{")-strings.Count(t.Value, "}"))
		}
		if last := len(all) - 1; last >= 0 && all[last].kind == p.kind && (p.kind == symbol || p.kind == quoted) {
			all[last].to = p.to
		} else {
			all = append(all, p)
		}
		at = p.to
	}
	if at < len(text) {
		all = append(all, piece{opaque, span{at, len(text)}})
	}
	return all
}

func corrected(lang language, text string, p piece, before []piece) piece {
	midString := len(before) > 0 && before[len(before)-1].kind == quoted && p.kind == quoted
	if lang.correction == nil || p.kind == comment || midString || !strings.ContainsAny(text[p.from:p.from+1], `"'#<?@Rrbc`) {
		return piece{}
	}
	length, of := lang.correction(text[p.from:])
	return piece{of, span{p.from, p.from + length}}
}

// advance counts characters and not bytes, because the lexer replaces each byte that is not UTF-8.
func advance(text string, at int, value string) int {
	for range value {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}

func kindOf(lang language, t chroma.TokenType) kind {
	switch {
	case t == markup:
		return opaque
	case t == chroma.GenericEmph:
		return prose
	case t == chroma.StringDoc && lang.family == rust, t.InCategory(chroma.Comment) && t != chroma.CommentPreproc:
		return comment
	case t.InSubCategory(chroma.String):
		return quoted
	default:
		return symbol
	}
}

// The lexers disagree on how to cut code: some give >= as two tokens, and some a name with its brackets as one.
var codeToken = pattern(`[\pL_$][\pL\pN\pM_$]*|0[xX]\w+|\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][-+]?\d+)?\w*|` +
	`[=!]==|<=>|\.\.[.=]?|[-=]>|::|\?\.|\+\+|--|(?:&&|\|\||\?\?|<<|>>>?|\*\*|//|[-+*/%&|^<>=!:])=?|[^\s\pZ]`)

func appendCode(ts tokens, text string, code span) tokens {
	for _, found := range codeToken().FindAllStringIndex(text[code.from:code.to], -1) {
		t := token{span: span{code.from + found[0], code.from + found[1]}}
		t.text = text[t.from:t.to]
		switch first, _ := utf8.DecodeRuneInString(t.text); {
		case first == '\\' && t.to < len(text) && (text[t.to] == '\n' || text[t.to] == '\r'):
			continue
		case first >= '0' && first <= '9':
			t.kind = number
		case first == '_' || first == '$' || unicode.IsLetter(first):
			t.kind = word
		}
		ts = append(ts, t)
	}
	return ts
}

// link pairs the brackets. One that is never closed reaches to the end of the file.
func link(ts tokens, text string) tokens {
	parent := -1
	for i := range ts {
		t := &ts[i]
		gap := text[ts.at(i-1).to:t.from]
		t.startLine = i == 0 || strings.Contains(gap, "\n") && strings.TrimSpace(gap) != `\`
		t.partner, t.parent = i, parent
		if ts.is(i, "( [ {") {
			t.partner, parent = len(ts), i
		} else if ts.is(i, ") ] }") && parent >= 0 {
			t.partner, t.parent, ts[parent].partner = parent, ts[parent].parent, i
			parent = t.parent
		}
	}
	return ts
}
