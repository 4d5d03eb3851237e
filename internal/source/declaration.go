package source

import "strings"

// leaveDeclaration marks what starts at a token and does not run: an import, a type, an annotation. An assert is
// left too, since its failure would pass for a test's.
func (r reader) leaveDeclaration(i int) {
	starts := r.tokens[i].startLine || r.is(i-1, "; { } export pub ) ]")
	switch {
	case r.is(i, "@") && r.at(i+1).kind == word && r.family != rust && r.family != lexical && !r.is(i+1, "interface"):
		end := i + 2
		for r.is(end, ".") {
			end += 2
		}
		if r.is(end, "(") {
			end = r.next(end)
		}
		r.leave(span{i, end})
	case r.is(i, "#") && r.is(i+1, "[ !"):
		r.leave(span{i, r.next(r.seek(i, "["))})
		if r.family == rust && isTestAttribute(r.tokens, i) {
			r.leave(span{i, rustItemEnd(r.tokens, i)})
		}
	case starts && r.is(i, "import package use using require require_relative require_once include namespace") && r.importEnd(i) > i,
		starts && r.is(i, "assert assert_eq assert_ne debug_assert debug_assert_eq static_assert"),
		r.is(i, "export") && r.is(i+1, "{ *"),
		starts && r.isScript() && r.tokens[i].kind == quoted && strings.HasPrefix(r.tokens[i].text[1:], "use "):
		r.leave(span{i, max(r.importEnd(i), i+1)})
	case r.is(i, "<") && r.family != javascript:
		r.leave(span{i, r.genericsEnd(i)})
	case r.family == rust:
		r.leaveRust(i)
	case r.is(i, "class interface enum record struct") && !r.is(i-1, ".") && (r.at(i+1).kind == word || r.is(i+1, "{")):
		r.typeBody(i)
	case r.family == typescript:
		r.leaveTypeScript(i, starts)
	case r.family == java && r.tokens[i].kind == word && r.is(i+1, "= ; , ) :") && (r.endsOperand(i-1) || r.is(i-1, "> >>")):
		r.declared[r.tokens[i].text] = append(r.declared[r.tokens[i].text], i)
	}
}

// importEnd returns the end of a statement that holds no code, or its start if a block of code follows.
func (r reader) importEnd(from int) int {
	for i := from + 1; i < r.end(from); i = r.next(i) {
		if r.is(i, ";") || r.lineEnds && r.tokens[i].startLine && !r.is(i, "from") && !r.is(i-1, ",") {
			return i
		}
		if r.is(i, "{") && !r.isScript() && r.family != rust || i == from+1 && r.is(i, ". = :") {
			return from
		}
	}
	return r.end(from)
}

func (r reader) typeBody(keyword int) {
	open := r.seek(keyword, "{ ; = <")
	for r.is(open, "<") && r.genericsEnd(open) > open {
		open = r.seek(r.genericsEnd(open), "{ ; = <")
	}
	if !r.is(open, "{") || r.family == lexical || r.family == likeC {
		return
	}
	r.braces[open] = brace{role: members}
	if r.family == typescript && r.is(keyword, "interface") {
		r.leave(span{keyword, r.next(open)})
	}
}

// genericsEnd returns what follows the > that closes type arguments, or the start if the < compares.
func (r reader) genericsEnd(open int) int {
	if !r.is(open, "<") || r.endsOperand(open-1) && r.at(open-1).to < r.tokens[open].from && r.tokens[open].to < r.at(open+1).from {
		return open
	}
	depth := 0
	for i, steps := open, 0; i < r.end(open) && steps < 200; i, steps = r.next(i), steps+1 {
		switch {
		case r.is(i, "<"):
			depth++
		case r.is(i, "> >> >>>"):
			if depth -= len(r.tokens[i].text); depth <= 0 {
				return i + 1
			}
		case r.tokens[i].kind == symbol && !r.is(i, ", . :: : ? & | ' ( [ { => -> = + *"):
			return open
		}
	}
	return open
}

func (r reader) leaveTypeScript(i int, starts bool) {
	switch {
	case starts && r.is(i, "declare") && r.at(i+1).kind == word:
		r.leave(span{i, r.statementEnd(i, r.end(i))})
	case starts && r.is(i, "type") && r.at(i+1).kind == word && r.is(i+2, "= <"):
		r.leave(span{i, r.typeEnd(r.genericsEnd(i+2)+1, false)})
	case r.is(i, "as satisfies") && r.endsOperand(i-1):
		r.leave(span{i, r.typeEnd(i+1, false)})
	case r.is(i, ":") && r.isAnnotation(i):
		ofResult := r.is(i-1, ")")
		end := r.typeEnd(i+1, ofResult)
		r.leave(span{i, end})
		if ofResult && r.is(end, "{") {
			r.braces[end] = brace{role: body}
		}
	}
}

// isAnnotation tells the colon before a type from that of a key, a case or a conditional.
func (r reader) isAnnotation(colon int) bool {
	parent, unanswered := r.tokens[colon].parent, 0
	for i := colon - 1; i > parent && !r.is(i, ", ;") && !r.breaksStatement(i+1); i = min(i, r.tokens[i].partner) - 1 {
		if r.is(i, ":") && !r.left[i] {
			unanswered--
		} else if r.is(i, "?") && !r.is(i+1, ":") && !r.left[i] {
			unanswered++
		}
		if unanswered > 0 || r.is(i, "case") {
			return false
		}
	}
	named := min(colon-1, r.at(colon-1).partner)
	return r.is(parent, "(") || r.braces[parent].role == members || r.is(colon-1, ")") || r.is(named-1, "let const var")
}

// typeEnd returns what follows a TypeScript type. After a function's result type, an arrow starts its body.
func (r reader) typeEnd(from int, ofResult bool) int {
	wanted, i := true, from
	for limit := r.end(from - 1); i < limit; i = r.next(i) {
		switch {
		case r.is(i, "<") && r.genericsEnd(i) > i:
			i = r.genericsEnd(i) - 1
		case r.is(i, "| & . keyof typeof readonly extends is infer new"), r.is(i, "=>") && r.is(i-1, ")") && (!ofResult || r.isParameters(i-1)),
			r.is(i, "? :") && r.find(span{from, i}, "extends") < i, wanted && r.is(i, "-"):
			wanted = true
		case wanted && !r.is(i, "= , ;"):
			wanted = false
		case !r.is(i, "[") || r.tokens[i].startLine:
			return i
		}
	}
	return i
}

// isParameters tells the brackets of a function's type from those around a type.
func (r reader) isParameters(closing int) bool {
	inside := r.inside(r.tokens[closing].partner)
	return inside.from == inside.to || r.find(inside, ":") < inside.to
}

// typeStart returns where the Java type before a name starts.
func (r reader) typeStart(name int) int {
	i := name - 1
	for r.is(i, "]") && r.is(i-1, "[") {
		i -= 2
	}
	for depth := 0; i >= 0 && (depth > 0 || r.is(i, "> >> >>>")) && !r.is(i, "; { }"); i-- {
		if r.is(i, "> >> >>>") {
			depth += len(r.tokens[i].text)
		} else if r.is(i, "<") {
			depth--
		}
	}
	for r.is(i-1, ".") {
		i -= 2
	}
	return max(i, 0)
}

// declarationOf returns the nearest place before a name that gives it a type, else the first after it, else -1.
func (r reader) declarationOf(name int) int {
	found := -1
	for _, at := range r.declared[r.at(name).text] {
		if at <= name || found < 0 {
			found = at
		}
	}
	return found
}

// typeOf returns the declared type of a name in Java or Rust, if the file has it.
func (r reader) typeOf(name int) string {
	at := r.declarationOf(name)
	switch {
	case at < 0:
		return ""
	case r.family == rust:
		return r.source(span{at + 2, r.rustTypeEnd(at + 2)})
	default:
		return r.source(span{r.typeStart(at), at})
	}
}

func (r reader) isFinal(name int) bool {
	for _, at := range r.declared[r.at(name).text] {
		if r.family == java && (r.is(r.typeStart(at)-1, "final") || r.is(r.tokens[at].parent-2, "record")) {
			return true
		}
	}
	return false
}
