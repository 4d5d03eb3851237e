package source

import (
	"fmt"
	"strings"
)

func (r reader) leaveRust(i int) {
	switch {
	case r.is(i, "fn") && r.at(i+1).kind == word, r.is(i, "impl trait") && !r.is(i-1, ": -> & <"):
		end := r.seek(i, "{ ;")
		r.leave(span{i, end})
		r.noteRustNames(span{i, end})
	case r.is(i, "struct type union") && r.at(i+1).kind == word && !r.is(i-1, "#"), r.is(i, "macro_rules"):
		end := r.next(r.seek(i, "{ ;"))
		r.leave(span{i, end})
		r.noteRustNames(span{i, end})
	case r.is(i, "include include_str include_bytes env option_env cfg compile_error") && r.is(i+1, "!"):
		r.leave(span{i, r.next(i + 2)})
	case r.is(i, ":") && r.is(i-2, "let mut const static"):
		r.leave(span{i, r.rustTypeEnd(i + 1)})
		r.noteRustNames(span{i - 1, i + 1})
	case r.is(i, "as") && r.is(i+1, "*"):
		r.leave(span{i, i + 2})
	}
}

func (r reader) noteRustNames(s span) {
	for i := s.from; i < s.to; i++ {
		if r.at(i).kind == word && r.is(i+1, ":") {
			r.declared[r.tokens[i].text] = append(r.declared[r.tokens[i].text], i)
		}
	}
}

func (r reader) rustTypeEnd(from int) int {
	i := from
	for ; i < r.end(from-1) && !r.is(i, ", ; = { where |"); i = r.next(i) {
		if r.is(i, "<") {
			i = max(i, r.genericsEnd(i)-1)
		}
	}
	return i
}

// classifyRust tells what braces hold: at a keyword those that follow it, and at any other brace by what precedes it.
func (r reader) classifyRust(i int) {
	if _, known := r.braces[i]; known || r.is(i-1, ".") {
		return
	}
	switch {
	case r.is(i, "fn") && r.at(i+1).kind == word:
		open, result := r.seek(i, "{ ;"), ""
		if arrow := r.next(r.genericsEnd(i + 2)); r.is(arrow, "->") {
			result = r.source(span{arrow + 1, r.rustTypeEnd(arrow + 1)})
		}
		r.braces[open] = brace{role: body, result: result}
	case r.is(i, "impl trait mod enum struct") && !r.is(i-1, ": -> & <"):
		r.braces[r.seek(i, "{ ;")] = brace{role: members}
	case r.is(i, "if while for match") && !r.left[i]:
		start := i
		if r.is(i, "for") || r.is(i+1, "let") {
			start = r.seek(i, "in =") // the pattern may have braces
		}
		if open := r.seek(start, "{ =>"); r.is(i, "match") {
			r.braces[open] = brace{role: armsList}
		} else {
			r.braces[open] = brace{role: block, head: i}
		}
	case !r.is(i, "{"), r.isCapital(i-1) && !r.is(i-2, "->"), r.is(i-1, ":: !") || r.is(i-2, "!"):
	case r.is(i-1, "| || move async") || r.is(i-2, "->"):
		r.braces[i] = brace{role: body}
	default:
		r.braces[i] = brace{role: block, head: i - 1}
	}
}

// coversCase is true for a truth value or a range's end in a pattern, without which a match would miss a case.
func (r reader) coversCase(literal int) bool {
	after := literal + 1
	if r.is(r.tokens[literal].parent, "(") {
		after = r.end(literal) + 1
	}
	inArms := r.braces[r.at(after).parent].role == armsList
	return inArms && (r.is(literal, "true false") && r.is(after, "=> | if") || r.is(literal-1, "..=") || r.is(literal+1, "..="))
}

// rustTail adds faults for the expression that ends a function, in each of its branches.
func (r reader) rustTail(s span, of string) {
	if s.from >= s.to || r.is(s.from, "return panic unreachable loop while for break continue #") {
		return
	}
	if !r.is(s.from, "if match unsafe {") {
		if of == "" && r.is(s.to-1, ")") && r.braces[r.owner[s.from]].role == body && r.is(r.owner[s.from]-1, ")") {
			r.drop(s)
		}
		r.result(s, of)
		return
	}
	for open := s.from; open < s.to; open = r.next(open) {
		switch inner := r.inside(open); {
		case !r.is(open, "{"):
		case r.braces[open].role == armsList:
			r.rustArms(inner, of)
		case r.braces[open].role == block:
			r.rustTail(r.lastExpression(inner), of)
		}
	}
}

func (r reader) rustArms(arms span, of string) {
	for arrow := r.find(arms, "=>"); arrow < arms.to; arrow = r.find(arms, "=>") {
		arms.from = r.find(span{arrow, arms.to}, ",")
		if r.is(arrow+1, "{") {
			arms.from = min(r.next(arrow+1), arms.to)
		}
		r.rustTail(span{arrow + 1, arms.from}, of)
	}
}

// lastExpression returns the value of a block, which is empty where a semicolon ends it.
func (r reader) lastExpression(s span) span {
	for s.from < s.to {
		end := r.statementEnd(s.from, s.to)
		if end == s.to {
			break
		}
		if s.from = end; r.is(end, ";") {
			s.from++
		}
	}
	return s
}

// rustValue changes a value of a known type, or the parts that it is made from.
func (r reader) rustValue(rank rank, s span, of, what string) {
	name, arguments := splitType(of)
	call := r.is(s.from+1, "(") && r.next(s.from+1) == s.to
	switch {
	case r.is(s.from, "Err None"), r.is(s.from, "(") && s.to == s.from+2, r.is(s.to-3, "new default") && r.is(s.to-2, "("):
	case call && r.is(s.from, "Ok Some") && len(arguments) > 0:
		r.value(rank, r.inside(s.from+1), arguments[0], what)
	case r.is(s.from, "(") && r.next(s.from) == s.to && name == "" && len(arguments) == len(r.split(r.inside(s.from))):
		for i, part := range r.split(r.inside(s.from)) {
			r.value(rank, part, arguments[i], what)
		}
	case r.is(s.to-1, "}") && r.isCapital(s.from):
		r.rustFields(r.at(s.to - 1).partner)
	case strings.HasPrefix(of, "impl Iterator"):
		r.rewrite(rank, s, "(…).skip(1)", "change the "+what)
	case otherRustValue(of) != "":
		r.rewrite(rank, s, fmt.Sprintf("{ let v: %s = …; %s }", of, otherRustValue(of)), "change the "+what)
	default:
		r.arguments(s)
	}
}

func (r reader) rustFields(open int) {
	for _, field := range r.split(r.inside(open)) {
		name, of := r.at(field.from).text, r.typeOf(field.from)
		if r.is(field.from+1, ":") {
			r.value(wrongEffect, span{field.from + 2, field.to}, of, "field "+name)
		} else if other := otherRustValue(of); other != "" && field.to == field.from+1 {
			r.rewrite(wrongEffect, field, fmt.Sprintf("%s: { let v: %s = …; %s }", name, of, other), "change the field "+name)
		}
	}
}

var rustLifetime = pattern(`'\w+ *`)

// otherRustValue returns an expression of a type that differs from v, or "" if none is sure to compile.
func otherRustValue(of string) string {
	of = rustLifetime().ReplaceAllString(of, "")
	switch name, arguments := splitType(of); {
	case strings.Contains(of, "impl "):
	case of == "bool":
		return "!v"
	case among(of, "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize"):
		return "v ^ 1"
	case among(of, "f32 f64"):
		return "v + 1.0"
	case of == "char":
		return "if v == 'x' { 'y' } else { 'x' }"
	case of == "String":
		return `v + "x"`
	case of == "&str":
		return `if v == "x" { "y" } else { "x" }`
	case strings.HasPrefix(of, "&[") && !strings.Contains(of, ";"):
		return "&v[..0]"
	case strings.HasPrefix(of, "&"):
	case among(name, "Option Result") && len(arguments) > 0 && otherRustValue(arguments[0]) != "":
		return "v.map(|v| " + otherRustValue(arguments[0]) + ")"
	case among(name, "Option Vec VecDeque HashMap HashSet BTreeMap BTreeSet PathBuf Duration"):
		return "let _ = v; Default::default()"
	}
	return ""
}
