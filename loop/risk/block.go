package risk

import (
	"go/build/constraint"
	"slices"
	"strings"
)

type blockKind int

const (
	wholeFile blockKind = iota
	container
	testGroup
	testCase
	function
	value
)

// block is a declaration with what is indented below it.
type block struct {
	kind       blockKind
	name, path string
	parent     *block
	indent     int

	signature uint64 // digest of the declaration up to its body or value
	text      uint64 // digest of its own lines, without those of inner blocks
	body      uint64 // digest of all statements below it, without its name
	depth     int    // of the parentheses that the signature has left open

	code                []string // of the statements below it, if it is a test
	statements          int
	bodyIndent          int
	opensBody           bool // its declaration holds no statement
	startsWithCondition bool // its first statement is a condition
	endsWithExit        bool // its last statement ended it
	skips               int
	rows                []string
	runsRows            bool
}

// What these skip, they skip for the tests beside them.
var setUp = startsWith(`(?i:set_?up(?:_?(?:class|module|method|file|suite|test|WithError))?|before(?:Each|All)?)$`, `(?:TestMain|init|pytestmark|__test__)$`)

// combineDigests makes a digest depend on the order of its parts.
func combineDigests(sum, part uint64) uint64 { return sum*1099511628211 + part }

func (b *block) add(l line, isStatement bool) {
	b.text = combineDigests(b.text, l.digest)
	if !isStatement {
		return
	}
	b.countEarlyExit()
	if b.statements == 0 {
		b.bodyIndent = l.indent
	}
	b.statements++
	b.addToBodyDigests(l)
}

func (b *block) addToBodyDigests(l line) {
	for outer := b; outer != nil; outer = outer.parent {
		if outer.body = combineDigests(outer.body, l.digest); outer.kind == testCase {
			outer.code = append(outer.code, l.code)
		}
	}
}

// countEarlyExit notes that more follows, which an exit before it has then cut off.
func (b *block) countEarlyExit() {
	if b.endsWithExit {
		b.endsWithExit = false
		b.countSkip()
	}
}

// addToSignature takes the part of a line that belongs to the signature.
func (b *block) addToSignature(text string) {
	for i, c := range text {
		switch {
		case c == '(':
			b.depth++
		case c == ')':
			b.depth--
		case b.depth == 0 && (c == '{' || c == '='):
			b.signature = combineDigests(b.signature, digest(text[:i]))
			return
		}
	}
	b.signature = combineDigests(b.signature, digest(text))
}

func (b *block) countSkip() {
	if b.kind != testCase && b.parent != nil && setUp.matches(b.name) {
		b = b.parent
	}
	b.skips++
}

// allSkips counts those of the blocks around it too.
func (b *block) allSkips() int {
	if b == nil {
		return 0
	}
	return b.skips + b.parent.allSkips()
}

// scope tells apart tests of one name in one file.
func (b *block) scope() string {
	if b.parent == nil {
		return ""
	}
	return b.parent.name
}

// excludedPlatforms counts the usual systems on which a plain "go test" leaves
// out a file with this comment, so that widening a constraint counts for less.
func excludedPlatforms(comment string) int {
	expression, err := constraint.Parse(comment)
	if err != nil {
		return 0 // an ordinary comment
	}
	excluded := 0
	for _, tags := range [][]string{{"linux", "unix", "amd64"}, {"darwin", "unix", "arm64"}, {"windows", "amd64"}} {
		if !expression.Eval(func(tag string) bool {
			return slices.Contains(tags, tag) || tag == "cgo" || tag == "gc" || strings.HasPrefix(tag, "go1.")
		}) {
			excluded++
		}
	}
	return excluded
}
