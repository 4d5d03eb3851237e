package source

import "strings"

// pythonStatement is a simple statement, or the head of a compound one with its colon.
type pythonStatement struct {
	span
	depth int
}

func pythonStatements(ts tokens, text string) []pythonStatement {
	var all []pythonStatement
	var indents []int
	depth := 0
	for i := 0; i < len(ts); {
		if ts[i].startLine {
			indent := len(strings.TrimPrefix(text[strings.LastIndexByte(text[:ts[i].from], '\n')+1:ts[i].from], byteOrderMark))
			for len(indents) > 0 && indents[len(indents)-1] >= indent {
				indents = indents[:len(indents)-1]
			}
			depth, indents = len(indents), append(indents, indent)
		}
		end := ts.next(i)
		compound := ts.is(i, "if elif else while for try except finally with def class async case")
		for end < len(ts) && !ts[end].startLine && !ts.is(end, ";") && (!compound || !ts.is(end-1, ":")) {
			end = ts.next(end)
		}
		end = min(end, len(ts))
		all = append(all, pythonStatement{span{i, end}, depth})
		if i = end; ts.is(end, ";") {
			i++
		} else if compound {
			depth++
		}
	}
	return all
}

func isDocstring(ts tokens, s span) bool {
	for _, t := range ts[s.from:s.to] {
		if t.kind != quoted || strings.ContainsAny(t.text[:1], "fF") {
			return false
		}
	}
	return true
}

func (r reader) readPython() {
	statements := pythonStatements(r.tokens, r.text)
	var heads []pythonStatement
	for n, s := range statements {
		for len(heads) > 0 && heads[len(heads)-1].depth >= s.depth {
			heads = heads[:len(heads)-1]
		}
		if r.is(s.from, "async") {
			s.from++
		}
		owner := 0
		for _, head := range append(heads, s) {
			if r.is(head.from, "def") {
				owner = head.from + 1
			} else if r.is(head.from, "class") {
				owner = 0
			}
		}
		for i := s.from; i < s.to; i++ {
			r.owner[i] = owner
		}
		r.leavePython(s.span)
		if owner == 0 && r.is(s.from, "if elif") && r.guardsDefinition(statements[n:]) {
			r.leave(s.span)
		}
		r.pythonFaults(s.span, heads)
		if r.is(s.to-1, ":") {
			heads = append(heads, s)
		}
	}
}

// guardsDefinition reports whether the block under the first statement defines a name.
func (r reader) guardsDefinition(statements []pythonStatement) bool {
	for _, s := range statements[1:] {
		if s.depth <= statements[0].depth {
			break
		}
		if r.is(s.from, "def class import from async") || r.is(s.from+1, "= :") {
			return true
		}
	}
	return false
}

// leavePython marks what only declares. An assert is left too: its failure would pass for a test's.
func (r reader) leavePython(s span) {
	switch {
	case r.is(s.from, "import from @ class assert __all__ __slots__ __match_args__"), isDocstring(r.tokens, s),
		r.is(s.from, "type") && r.at(s.from+1).kind == word,
		r.is(s.from, "if") && r.has(s, "__name__ TYPE_CHECKING"):
		r.leave(s)
	case r.is(s.from, "def"):
		open := r.find(s, "(")
		r.leave(span{s.from, open + 1})
		r.leave(span{r.next(open) - 1, s.to})
		for _, parameter := range r.split(r.inside(open)) {
			r.leave(span{parameter.from, min(r.find(parameter, "=")+1, parameter.to)})
		}
	case !r.is(s.to-1, ":"):
		equals := r.find(s, "= lambda")
		r.leave(span{r.find(span{s.from, equals}, ":"), equals})
	}
}

func (r reader) pythonFaults(s span, heads []pythonStatement) {
	if s.from >= s.to {
		return
	}
	r.noteLogging(r.bytes(s))
	for i := s.from; i < s.to; i++ {
		if r.is(i, "lambda") {
			body := span{r.seek(i, ":") + 1, min(r.end(i), s.to)}
			r.result(span{body.from, r.find(body, ", for")}, "")
		}
	}
	rest, equals := span{s.from + 1, s.to}, r.find(s, "= lambda")
	switch {
	case r.is(s.from, "if elif"):
		r.rewrite(wrongBranch, span{rest.from, s.to - 1}, "(not (…))", "negate the condition")
	case r.is(s.to-1, ":"), r.is(s.from, "pass break global nonlocal ... super"):
	case r.is(s.from, "return yield"):
		if !r.is(rest.from, "from") {
			r.result(rest, "")
		}
	case r.is(equals, "=") && equals < s.to:
		if value := (span{equals + 1, s.to}); r.enter(s.from) && r.find(value, "= yield") == s.to {
			r.assigned(span{s.from, equals}, value)
		}
	case r.owner[s.from] == 0, len(heads) == 0, r.is(s.from, "def"):
	case r.is(s.from, "raise"):
		if head := heads[len(heads)-1]; !r.is(head.from, "def") || head.to < s.from { // else it is all that the function does
			r.rewrite(wrongEffect, s, "pass", "drop the statement")
		}
	case r.endsPythonLoop(s, heads):
		r.leave(s)
	case r.find(s, ":") == s.to && !r.has(s, "setattr"):
		r.rewrite(wrongEffect, s, "pass", "drop the statement")
	}
}

// endsPythonLoop reports whether a statement steps the variable that a loop around it waits for.
func (r reader) endsPythonLoop(s span, heads []pythonStatement) bool {
	for _, head := range heads {
		if r.is(head.from, "while") && r.is(s.from+1, "+= -= *= //= >>=") && r.has(head.span, r.tokens[s.from].text) {
			return true
		}
	}
	return false
}
