package risk

import "strings"

// outline is the blocks of one side of a file, each after the one that holds it.
type outline struct {
	lines   []line
	blocks  []*block
	focused int
}

var (
	// A line like these continues a block although it is not indented.
	continuation   = startsWith(`[{})\]]`, `(?:end|where)\b`, `#\s*(?:if|el|endif)`)
	emptyStatement = startsWith(`[{}()\[\];, ]*$`, `(?:end|pass|\.\.\.|:|true|""")$`, `"{6}$`)
	emptyHead      = anyOf(`(?:\{|\{\s*\}[);]*|:|\bdo|:\s*pass)$`)
	condition      = startsWith(`(?:if|unless|guard)\b`)
	exitStatement  = startsWith(`(?:if\b.*[\s{:])?(?:return(?:\s+(?:0|nil|None|Ok\(\(\)\)))?|exit(?:\s+(?:0|77))?|(?:(?:sys|os|process)\.)?[eE]xit\(0?\))(?:\s+(?:if|unless)\b.*)?[\s;}]*$`)
)

// reader builds an outline line by line.
type reader struct {
	outline
	*language
	isTest      bool
	current     *block
	annotations []line
}

func outlineOf(file File, text string, language *language) outline {
	root := &block{path: file.Path, indent: -1}
	r := reader{language: language, isTest: file.IsTest, current: root}
	r.lines, r.blocks = linesOf(text, language), []*block{root}
	for i, l := range r.lines {
		switch {
		case l.code == "":
			root.skips = max(root.skips, excludedPlatforms(l.comment))
			if strings.Contains(l.comment, "* @test") {
				r.annotations = append(r.annotations, line{indent: longestLine, code: l.comment})
			}
		case l.quoted && len(r.annotations) == 0:
			r.current.add(l, true)
		case !l.quoted:
			if strings.HasSuffix(l.code, "(") && i+1 < len(r.lines) && strings.IndexAny(r.lines[i+1].code, "\"'`") == 0 {
				l.code += r.lines[i+1].code // a long name has a line of its own
			}
			r.read(l)
		}
	}
	return r.outline
}

func (r *reader) read(l line) {
	continues := continuation.matches(l.withoutStrings) || r.label.matches(l.withoutStrings)
	for l.indent < r.current.indent && !strings.HasPrefix(l.withoutStrings, "#") || l.indent == r.current.indent && !continues {
		r.current = r.current.parent
	}
	if r.focusMark.matches(l.code) {
		r.focused++
	}
	_, head, annotated := r.annotation.cut(l.code)
	inside := len(r.annotations) > 0 && l.indent > r.annotations[0].indent
	if !inside && r.declare(l, head) {
		r.annotations = nil
		return
	}
	if annotated || inside || len(r.annotations) > 0 && continues {
		r.annotations = append(r.annotations, l)
		return
	}
	r.annotations = nil
	r.statement(l)
}

// declare opens a block if the line, whose head follows its annotations, is a
// declaration.
func (r *reader) declare(l line, head string) bool {
	kind, name, rest := r.classify(head)
	if kind == wholeFile {
		return false
	}
	if l.indent == r.current.indent { // it began like a continuation
		r.current = r.current.parent
	}
	var marks strings.Builder
	text := l.digest
	for _, annotation := range r.annotations {
		marks.WriteString(annotation.code + " ")
		text += annotation.digest
	}
	marks.WriteString(l.code)
	if kind == function && r.testMark.matches(marks.String()) {
		kind = testCase
	}
	b := &block{kind: kind, name: name, path: r.current.path, parent: r.current, indent: l.indent, text: text, opensBody: emptyHead.matches(l.withoutStrings)}
	b.addToSignature(l.withoutStrings)
	if !b.opensBody {
		b.body = digest(rest)
	}
	r.current.countEarlyExit()
	r.current.addToBodyDigests(l) // a test may be made of nothing but inner tests
	r.current, r.blocks = b, append(r.blocks, b)
	if r.skipMark.matches(marks.String()) || r.skipCall.matches(l.withoutStrings) {
		b.countSkip()
	}
	return true
}

// classify returns wholeFile for a line that declares nothing.
func (r *reader) classify(head string) (k blockKind, name, rest string) {
	outer := r.current.kind
	isLocal := outer == testCase || outer == function || outer == value
	for _, candidate := range []struct {
		kind    blockKind
		pattern pattern
		applies bool
	}{
		{testGroup, r.group, r.isTest || !r.byName},
		{testCase, r.test, !r.byName || r.isTest && !isLocal},
		{container, r.container, !isLocal},
		{function, r.function, !isLocal},
		{value, r.value, outer == wholeFile},
		{function, r.member, outer == container},
	} {
		if !candidate.applies {
			continue
		}
		if name, rest, ok := candidate.pattern.cut(head); ok {
			return candidate.kind, name, rest
		}
	}
	return wholeFile, "", ""
}

func (r *reader) statement(l line) {
	b := r.current
	if b.depth > 0 {
		b.addToSignature(l.withoutStrings)
	}
	b.opensBody = b.opensBody || l.withoutStrings == "{"
	b.add(l, !emptyStatement.matches(l.withoutStrings))
	if !r.isTest && b.kind != testCase {
		return
	}
	if r.skipCall.matches(l.withoutStrings) {
		b.countSkip()
	}
	if name, _, ok := r.row.cut(l.code); ok {
		b.rows = append(b.rows, name)
	}
	b.runsRows = b.runsRows || r.runsRows.matches(l.withoutStrings)
	if b.statements == 1 {
		b.startsWithCondition = b.startsWithCondition || condition.matches(l.withoutStrings)
	}
	isEarly := b.statements == 1 || b.startsWithCondition && b.statements == 2 || l.indent == b.bodyIndent && !condition.matches(l.withoutStrings)
	b.endsWithExit = b.endsWithExit || isEarly && exitStatement.matches(l.withoutStrings)
}
