package source

// role is what a pair of braces holds.
type role int

const (
	fields   role = iota // an object's or a struct's values, or anything unknown
	block                // statements
	body                 // a function's statements
	members              // definitions
	armsList             // the arms of Rust's match
)

type brace struct {
	role
	result string // of a function, where its type is written
	head   int    // the keyword of an if or a loop
}

// readBraces reads the structure of a language other than Python, and adds the faults that need it.
func (r reader) readBraces() {
	for i := range r.tokens {
		if !r.left[i] {
			r.leaveDeclaration(i)
		}
		if r.family == rust {
			r.classifyRust(i)
		} else if r.is(i, "{") {
			r.braces[i] = r.classify(i)
		}
		switch parent := r.tokens[i].parent; {
		case parent < 0, r.braces[parent].role == members:
		case r.braces[parent].role == body:
			r.owner[i] = parent
		default:
			r.owner[i] = r.owner[parent]
		}
	}
	r.statements(span{0, len(r.tokens)}, -1)
	for i := range r.tokens {
		if r.is(i, "{") && r.braces[i].role != fields && r.braces[i].role != armsList {
			r.statements(r.inside(i), i)
		}
		if r.family != lexical {
			r.expressionFaults(i)
		}
	}
}

// classify tells what the braces hold in a language whose conditions are in brackets.
func (r reader) classify(open int) brace {
	if known, ok := r.braces[open]; ok {
		return known
	}
	before := open - 1
	if r.family == java {
		for i := before; r.at(i).kind == word || r.is(i, ", ."); i-- {
			if r.is(i, "throws") {
				before = i - 1
			}
		}
	}
	switch {
	case r.is(before, "=>"), r.is(before, "->") && !r.isCase(before):
		return brace{role: body}
	case r.is(before, "else try catch finally do static ; { } ->") && r.at(open).parent >= 0 && !r.isMarkup(open),
		r.is(before, "else try catch finally do"), r.is(before, ":") && r.isCase(before):
		return brace{role: block, head: before}
	case !r.is(before, ")") || r.isMarkup(open):
		return brace{}
	}
	name := r.tokens[before].partner - 1
	if r.is(name, "if for await foreach while switch catch with synchronized try") && !r.is(name-1, ".") {
		return brace{role: block, head: name}
	}
	if start := r.typeStart(name); r.is(start-1, "new") || r.is(name-1, "new") {
		return brace{role: members}
	} else if r.family == java {
		return brace{role: body, result: r.source(span{start, name})}
	}
	return brace{role: body}
}

// isMarkup reports whether braces are in a run of braces that follows a JSX tag.
func (r reader) isMarkup(open int) bool {
	for r.is(open-1, "}") && r.tokens[open-1].partner < open-1 {
		open = r.tokens[open-1].partner
	}
	return r.at(open-1).kind == opaque || r.at(open-1).kind == prose || r.is(open-1, "{") && r.at(open-2).kind == opaque
}

// isCase reports whether a colon or an arrow ends the label of a case.
func (r reader) isCase(i int) bool {
	for i--; r.at(i).kind != comment && !r.is(i, "{ } ; : ? ( ->"); i = min(i, r.at(i).partner) - 1 {
		if r.is(i, "case default") {
			return r.braces[r.at(i).parent].role == block
		}
	}
	return false
}

// statements finds the simple statements in braces, or in the file for -1.
func (r reader) statements(s span, open int) {
	head := r.braces[open].head
	guarded := r.is(head, "if") && head > 0 && !r.is(s.to+1, "else")
	for i, alone := s.from, false; i < s.to; {
		switch {
		case r.family != rust && r.is(i, "case default") && r.braces[open].role == block:
			i = r.seek(i, ": ->") + 1
		case r.family != rust && r.is(i, "if for foreach while switch catch synchronized try") && r.is(i+1, "("):
			alone, i = r.is(i, "if"), r.next(i+1)
		case r.is(i, "else do try finally ; {"):
			alone, i = false, r.next(i)
		default:
			end := r.statementEnd(i, s.to)
			r.statement(span{i, end}, open, guarded || alone && !r.is(end+1, "else"))
			alone, i = false, end
		}
	}
}

// statementEnd returns the index of a statement's semicolon, or of what follows one that has none.
func (r reader) statementEnd(from, limit int) int {
	assigns := false
	for i := from; i < limit; i = r.next(i) {
		if i > from && (r.is(i, ";") || r.lineEnds && r.breaksStatement(i)) {
			return i
		}
		assigns = assigns || r.is(i, "= return") && !r.is(from, "if while")
		if r.is(i, "{") && !assigns && r.braces[i].role != fields && !r.is(r.next(i), "else . ?") {
			return min(r.next(i), limit)
		}
	}
	return limit
}

// statement adds the faults of one statement. A guarded one is under an if that has no else.
func (r reader) statement(s span, open int, guarded bool) {
	r.noteLogging(r.bytes(s))
	if r.family == lexical || r.family == likeC {
		return
	}
	equals := r.find(s, "=")
	leaves := r.is(s.from, "throw continue panic bail") || r.is(s.from, "return") && (s.to == s.from+1 || r.is(s.from+1, "Err"))
	switch {
	case leaves:
		isAll := s.from == open+1 && r.braces[open].role == body
		if guarded || r.is(s.from, "throw") && r.isScript() && !isAll {
			r.drop(s)
		} else if r.is(s.from, "throw") && r.is(s.from+1, "new") && !isAll { // without it, Java may miss a return
			r.rewrite(wrongEffect, span{s.from + 1, s.to}, "new Error(String.valueOf(…))", "throw another kind of error")
		}
	case r.is(s.from, "return"):
		r.result(span{s.from + 1, s.to}, r.braces[r.owner[s.from]].result)
	case r.family == rust && !r.is(s.to, ";"):
		if r.braces[open].role == body && s.to == r.tokens[open].partner {
			r.rustTail(s, r.braces[open].result)
		}
	case equals < s.to && !r.is(s.from, "if while for match"):
		r.assignment(s, equals)
	case r.endsLoop(s):
		r.leave(s)
	case r.isEffect(s):
		r.drop(s)
	}
}

func (r reader) assignment(s span, equals int) {
	target, value := span{s.from, equals}, span{equals + 1, s.to}
	if r.has(target, "exports prototype") || r.is(s.from, "}") || r.family == rust && r.is(s.from+1, "[ (") && r.is(s.from, "let") {
		return
	}
	if r.find(value, ",") == s.to && r.find(value, "else") == s.to {
		r.assigned(target, value)
	}
	// Only a field or an element is sure to have a value without it. In a script it would be a definition.
	if !r.isScript() && r.at(s.from).kind != quoted && r.is(s.from+1, ". [") && !r.is(s.from+2, "]") && !r.isFinal(equals-1) &&
		(r.is(equals-2, ".") || r.is(equals-1, "]")) || r.family == rust && r.is(s.from, "*") {
		r.drop(s)
	}
}

// isEffect reports whether a statement is a call or an update, and defines nothing.
func (r reader) isEffect(s span) bool {
	if r.has(s, "exports prototype defineProperty") || r.is(s.from, "super this") && r.is(s.from+1, "(") ||
		r.is(s.from, "break yield unreachable let const var function class async if match for while loop") {
		return false
	}
	declares := r.at(s.from+1).kind == word && !r.is(s.from, "await delete new * ++ --")
	return !declares && (r.is(s.to-1, ") ++ -- ? await") || r.is(s.from, "++ -- delete") || r.find(s, "+= -= *= /= |= &= ??= ||=") < s.to)
}

// endsLoop reports whether a statement steps the variable that a loop around it waits for.
func (r reader) endsLoop(s span) bool {
	if !r.is(s.from+1, "+= -= *= /= ++ --") {
		return false
	}
	if r.is(s.from-1, ")") && r.is(r.tokens[s.from-1].partner-1, "while") {
		return true
	}
	for open := r.tokens[s.from].parent; open >= 0; open = r.tokens[open].parent {
		if head := r.braces[open].head; r.is(head, "while") && r.has(span{head, open}, r.tokens[s.from].text) {
			return true
		}
	}
	return false
}

func (r reader) drop(s span) {
	switch {
	case r.owner[s.from] == 0:
	case r.isScript():
		r.rewrite(wrongEffect, s, "void 0", "drop the statement")
	case r.family == rust:
		r.rewrite(wrongEffect, s, "if false { …; }", "drop the statement")
	case r.is(s.to, ";") && !r.is(s.from-1, "->"): // the dead code may be what throws a checked exception
		r.rewrite(wrongEffect, span{s.from, s.to + 1}, "{ if (false) … }", "drop the statement")
	}
}

// expressionFaults adds those for a condition, a function that is one expression, or what an object is made from.
func (r reader) expressionFaults(i int) {
	switch {
	case r.is(i, "if") && r.family == rust:
		if condition := (span{i + 1, r.seek(i, "{ =>")}); !r.has(condition, "let") {
			r.rewrite(wrongBranch, condition, "!(…)", "negate the condition")
		}
	case r.is(i, "if") && r.is(i+1, "("):
		condition := r.inside(i + 1)
		if r.isScript() && r.owner[i] == 0 && r.has(span{i, r.next(condition.to + 1)}, "exports module function class") {
			r.leave(condition)
		} else if !r.bindsName(condition) {
			r.rewrite(wrongBranch, condition, "!(…)", "negate the condition")
		}
	case r.is(i, "=>") && r.isScript() && !r.is(i+1, "{") && r.enter(i+1):
		value := span{i + 1, r.statementEnd(i+1, r.end(i))}
		value.to = r.find(value, ",")
		if r.find(value, "?") > r.find(value, ":") {
			value.to = r.find(value, ":")
		}
		r.noteLogging(r.bytes(value))
		r.result(value, "")
	}
}

// bindsName is true for Java's x instanceof T name, which declares the name only where the condition holds.
func (r reader) bindsName(condition span) bool {
	for i := condition.from; i < condition.to; i++ {
		if r.is(i, "instanceof") && r.at(i+2).kind == word {
			return true
		}
	}
	return false
}
