package source

import (
	"strings"
	"unicode"
)

// reader finds faults in a language that has a lexer and no parser.
type reader struct {
	*faultList
	tokens
	left      []bool           // tokens that get no fault: types, imports, attributes, tests
	owner     []int            // for each token, where its function starts, or 0
	braces    map[int]brace    // by their opening token
	declared  map[string][]int // where each name is given a type
	constants map[string][]string
}

func findTokenFaults(list *faultList, removed removedLines) {
	ts, comments := lex(list.language, list.text)
	list.keepNewCode(comments, removed)
	r := reader{list, ts, make([]bool, len(ts)), make([]int, len(ts)), map[int]brace{}, map[string][]int{}, map[string][]string{}}
	for i, t := range ts {
		if t.kind == number {
			r.numbers[t.text] = true
		}
		if r.isConstant(i) {
			r.constants[ts[i-2].text] = append(r.constants[ts[i-2].text], t.text)
		}
		if r.is(i+1, "(") && !r.is(i-1, ".") && r.is(i, "require import getattr setattr hasattr TypeVar NewType namedtuple cast __import__") ||
			r.is(i, "import_module defineProperty getLogger Literal") {
			r.leave(span{i, r.next(i + 1)})
		}
	}
	if r.family == python {
		r.readPython()
	} else {
		r.readBraces()
	}
	for i := range ts {
		if r.enter(i) {
			r.tokenFaults(i)
		}
		if r.is(i, "( [ {") && !r.left[i] {
			r.rows(i)
		}
	}
}

func (r reader) leave(s span) {
	for i := max(s.from, 0); i < min(s.to, len(r.left)); i++ {
		r.left[i] = true
	}
}

// enter reports whether a fault may start at a token, and makes its function the current one.
func (r reader) enter(i int) bool {
	if i < 0 || i >= len(r.tokens) || r.left[i] {
		return false
	}
	r.function = r.owner[i]
	return r.wrote(r.tokens[i].from) || r.tokens[i].kind == quoted
}

// bytes turns a span of tokens into one of bytes.
func (r reader) bytes(s span) span {
	if s.to = min(s.to, len(r.tokens)); s.from >= s.to {
		return span{}
	}
	return span{r.tokens[s.from].from, r.tokens[s.to-1].to}
}

func (r reader) source(s span) string {
	s = r.bytes(s)
	return r.text[s.from:s.to]
}

// rewrite is wrap for a span of tokens.
func (r reader) rewrite(rank rank, s span, form, change string) {
	if r.enter(s.from) {
		r.wrap(rank, r.bytes(s), form, change)
	}
}

func (r reader) isScript() bool { return r.family == javascript || r.family == typescript }

func (r reader) isLiteral(i int) bool {
	return r.at(i).kind == number || r.at(i).kind == quoted || !r.is(i-1, ".") && r.is(i, "true false True False")
}

func (r reader) isCapital(i int) bool {
	return r.at(i).kind == word && unicode.IsUpper(rune(r.at(i).text[0]))
}

// isConstant is true for the last name in Color.RED or Color::Red.
func (r reader) isConstant(i int) bool {
	if !r.is(i-1, ". ::") || !r.isCapital(i) || !r.isCapital(i-2) || r.is(i+1, "( { :: . < = => |") || r.is(i-3, "new import") {
		return false
	}
	return r.family == rust || r.tokens[i].text == strings.ToUpper(r.tokens[i].text) || r.isScript() && r.is(i+1, "; , )")
}

func (r reader) tokenFaults(i int) {
	t := r.tokens[i]
	switch {
	case t.kind == prose:
		r.replace(wrongLiteral, t.span, "x")
	case r.isLiteral(i):
		r.literalAt(i)
	case r.isConstant(i):
		for _, other := range r.constants[r.tokens[i-2].text] {
			if other != t.text && !r.is(i-3, "case") {
				r.replace(wrongBoundary, t.span, other)
				break
			}
		}
	case t.kind <= word && r.isBinary(i):
		r.operator(t.span)
	}
}

func (r reader) literalAt(i int) {
	switch {
	case r.is(i-1, "."), r.family == rust && r.is(i-1, "; extern"), r.is(i-3, "typeof"):
		// A tuple's field, an array's length, a calling convention and a type's name.
	case r.is(r.at(i).parent, "{") && r.is(i-1, "{ , }") && r.is(i+1, ": (") && (r.isExport(i) || r.isLiteral(i+2)):
		// A key is a kind of definition, so its value changes where it can.
	case r.family == rust && r.coversCase(i):
	case r.is(i-1, "[") && r.is(i+1, "]") && r.endsOperand(i-2):
		if !r.is(i-2, "exports") && !r.is(i-4, "globals") {
			r.literal(longShot, r.tokens[i].span, "", false)
		}
	default:
		r.literal(wrongLiteral, r.tokens[i].span, "", r.is(i-1, "case"))
	}
}

// isExport reports whether a key is in the object that a module exports.
func (r reader) isExport(key int) bool {
	open := r.at(key).parent
	return r.is(open-1, "default") || r.is(open-2, "exports")
}

// rows adds faults for the entries and named arguments that have a line of their own, and no literal to change.
func (r reader) rows(open int) {
	isList := r.is(open, "[") && !r.endsOperand(open-1) && (r.family != rust || r.is(open-1, "! &"))
	isObject := r.isScript() && r.isObject(open)
	for _, row := range r.split(r.inside(open)) {
		if !r.at(row.from).startLine || !r.enter(row.from) || r.hasKind(span{row.from + 1, row.to}, quoted) ||
			r.hasKind(row, number) || r.has(row, "for ...") {
			continue
		}
		switch name := short(r.tokens[row.from].text); {
		case isList && r.is(row.to, ",") && !r.isLiteral(row.from):
			r.rewrite(wrongBoundary, span{row.from, row.to + 1}, "", "drop the entry "+short(r.source(row)))
		case (isObject || r.family == python) && r.is(row.from+1, ": ="):
			r.value(wrongEffect, span{row.from + 2, row.to}, "", "value of "+name)
		case isObject && row.to == row.from+1 && r.tokens[row.from].kind == word:
			r.rewrite(wrongEffect, row, r.tokens[row.from].text+": "+r.otherDynamicValue(), "change the value of "+name)
		}
	}
}

// isObject reports whether braces in a script make an object, and neither take one apart nor list exports.
func (r reader) isObject(open int) bool {
	if !r.is(open, "{") || !r.is(open-1, "return = ( , : [ ?") || r.braces[open].role != fields || r.isExport(open+1) {
		return false
	}
	for r.is(open, "( [ {") && r.braces[open].role == fields {
		if after := r.next(open); r.is(after, "= => of") || r.is(open, "(") && r.is(after, "{ :") {
			return false
		}
		open = r.tokens[open].parent
	}
	return true
}

func (r reader) isBinary(i int) bool {
	t, before, after := r.tokens[i], r.at(i-1), r.at(i+1)
	spaced := before.to < t.from
	if !r.endsOperand(i-1) || after.kind == comment || spaced != (t.to < after.from) || r.is(i-1, "operator") || r.is(i+1, ", ) ]") {
		return false
	}
	switch t.text {
	case "<", ">", "*", "**", "&&", "||":
		// In these languages, one with no spaces may be a type's bracket or a pointer.
		return spaced || r.family == python || r.isScript() || r.family == java
	case "+", "+=", "%":
		return r.isScript() || !r.nearString(i)
	default:
		return true
	}
}

// nearString guesses whether an operator joins strings or lists, which cannot be subtracted.
func (r reader) nearString(i int) bool {
	s := span{i, i + 1}
	for s.from > 0 && !r.tokens[s.from].startLine && !r.is(s.from-1, "( [ { , ;") {
		s.from = min(s.from-1, r.tokens[s.from-1].partner)
	}
	for s.to < r.end(i) && !r.is(s.to, ", ;") && (s.to == i+1 || !r.tokens[s.to].startLine) {
		s.to = r.next(s.to)
	}
	return r.hasKind(s, quoted) || r.at(i-1).kind == quoted || r.is(i+1, "[ & str") ||
		r.typeOf(i-1) == "String" || r.typeOf(i+1) == "String"
}
