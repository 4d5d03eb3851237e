package source

import (
	"slices"
	"strings"
)

// isTestAttribute is true at the # of an attribute that keeps its item out of all but a test build.
func isTestAttribute(ts tokens, hash int) bool {
	open := hash + 1
	if ts.is(open, "!") {
		open++
	}
	if !ts.is(hash, "#") || !ts.is(open, "[") {
		return false
	}
	attribute := ts.inside(open)
	if ts.is(attribute.from, "cfg") {
		return needsTest(ts, ts.inside(attribute.from+1))
	}
	return ts.is(ts.find(attribute, "( =")-1, "test rstest test_case bench quickcheck")
}

func needsTest(ts tokens, condition span) bool {
	if ts.is(condition.from, "all") {
		return slices.ContainsFunc(ts.split(ts.inside(condition.from+1)), func(part span) bool { return needsTest(ts, part) })
	}
	return ts.is(condition.from, "test doctest")
}

// rustItemEnd returns what follows the item that an attribute is on.
func rustItemEnd(ts tokens, hash int) int {
	limit := ts.end(hash)
	if ts.is(hash+1, "!") {
		return limit
	}
	ends := "; { ," // for a field, a variant, an arm or a statement
	for i := hash; i < limit; i = ts.next(i) {
		if ts.is(i, "fn impl struct enum trait mod") && ends != ";" {
			ends = "; {"
		} else if ts.is(i, "use let static type") && ends != "; {" || ts.is(i, "const") && ts.is(i+2, ":") && ends != "; {" {
			ends = ";"
		}
		if ts.is(i, ends) {
			if end := ts.next(i); !ts.is(i, "{") || !ts.is(end, ", ;") {
				return min(end, limit)
			}
		}
	}
	return limit
}

// rustScope is the file, or a module or an impl in it.
type rustScope struct {
	path  string   // the heads of the scopes around it, and its own
	heads []string // the same, as written
	end   int      // the byte before which a test can be added
	tests []span   // bytes
}

// rustScopes lists the scopes of a text, with the test items directly in each. Test code among a struct's fields or
// inside a function is a part of that item, and stays with it.
func rustScopes(lang language, text string) []rustScope {
	ts, _ := lex(lang, text)
	var scopes []rustScope
	seen := map[string]int{}
	var read func(path string, heads []string, s span, end int)
	read = func(path string, heads []string, s span, end int) {
		seen[path]++
		scope := rustScope{path: path + strings.Repeat("'", seen[path]-1), heads: heads, end: end}
		for i := s.from; i < s.to; {
			head, isTest := i, false
			for ; ts.is(head, "#") && ts.is(head+1, "["); head = ts.next(head + 1) {
				isTest = isTest || isTestAttribute(ts, head)
			}
			if ts.is(head, "#") && ts.is(head+1, "!") && !isTestAttribute(ts, head) {
				i = ts.next(head + 2)
				continue
			}
			next := max(rustItemEnd(ts, head), i+1)
			if open := ts.find(span{head, next}, "{"); isTest || isTestAttribute(ts, head) {
				scope.tests = append(scope.tests, span{itemStart(text, ts, i), lineEnd(text, ts.at(min(next, len(ts))-1).to)})
			} else if ts.is(ts.find(span{head, open}, "mod impl fn const static type"), "mod impl") && open < next && ts[open].partner < len(ts) {
				name := text[ts[ts.find(span{head, open}, "mod impl")].from:ts[open].from]
				read(scope.path+"\n"+withoutSpaces(name), append(slices.Clone(heads), name), ts.inside(open), ts[ts[open].partner].from)
			}
			i = next
		}
		scopes = append(scopes, scope)
	}
	read("", nil, span{0, len(ts)}, len(text))
	return scopes
}

// itemStart takes in the comments above an item, since a doc comment with no item does not compile.
func itemStart(text string, ts tokens, first int) int {
	from := ts.at(first - 1).to
	if first > 0 {
		from = lineEnd(text, from)
	} else if strings.HasPrefix(text, byteOrderMark) {
		from = len(byteOrderMark)
	}
	from = min(from, ts[first].from)
	if inner := strings.LastIndex(text[from:ts[first].from], "//!"); inner >= 0 { // that one is the module's
		from = min(through(text, from+inner, "\n"), ts[first].from)
	}
	return from
}

// lineEnd moves an offset past the end of its line, if only a comment or nothing is left on it.
func lineEnd(text string, at int) int {
	end := through(text, at, "\n")
	if rest := strings.TrimSpace(text[at:end]); rest == "" || strings.HasPrefix(rest, "//") {
		return end
	}
	return at
}

// withRustTests puts each scope's tests where its own were, or at its end.
func withRustTests(lang language, code, other string) string {
	ours, others := rustScopes(lang, code), rustScopes(lang, other)
	theirs := map[string][]span{}
	for _, scope := range others {
		theirs[scope.path] = scope.tests
	}
	var edits []fault
	for _, scope := range ours {
		tests := theirs[scope.path]
		for i := range max(len(tests), len(scope.tests)) {
			edit := fault{span: span{scope.end, scope.end}}
			if i < len(scope.tests) {
				edit.span = scope.tests[i]
			}
			if i < len(tests) {
				edit.with = other[tests[i].from:tests[i].to]
			}
			edits = append(edits, edit)
		}
	}
	return applyEdits(code, append(edits, missingModules(ours, others, other)...))
}

// missingModules adds each module with tests that the code lacks, holding only those tests.
func missingModules(ours, others []rustScope, other string) []fault {
	ends := map[string]int{}
	for _, scope := range ours {
		ends[scope.path] = scope.end
	}
	var edits []fault
	inner := map[string]string{} // a scope is listed after those in it
	for _, scope := range others {
		if _, has := ends[scope.path]; has || !strings.HasPrefix(scope.heads[len(scope.heads)-1], "mod") {
			continue
		}
		text := inner[scope.path]
		for _, test := range scope.tests {
			text += other[test.from:test.to]
		}
		if text == "" {
			continue
		}
		text = scope.heads[len(scope.heads)-1] + "{\n" + text + "}\n"
		parent := scope.path[:strings.LastIndex(scope.path, "\n")]
		if end, has := ends[parent]; has {
			edits = append(edits, fault{span: span{end, end}, with: text})
		}
		inner[parent] += text
	}
	return edits
}

func applyEdits(code string, edits []fault) string {
	slices.SortStableFunc(edits, func(a, b fault) int { return a.from - b.from })
	var text strings.Builder
	at := 0
	for _, edit := range edits {
		text.WriteString(code[at:max(at, edit.from)])
		if edit.with != "" && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
			text.WriteString("\n") // the line may end in a comment
		}
		text.WriteString(edit.with)
		if at = max(at, edit.to); edit.with != "" && at < len(code) && !strings.HasSuffix(edit.with, "\n") {
			text.WriteString("\n")
		}
	}
	return text.String() + code[at:]
}
