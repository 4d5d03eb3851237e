package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma"
	"github.com/alecthomas/chroma/lexers/j"
)

// correction reads a form that the lexer would get wrong, at the start of some text. The length is 0 where there is none.
type correction func(text string) (length int, of kind)

// pattern compiles on first use, so that commands which read no code do not pay for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// through returns the length of text up to and including the first end after an offset, or all of it.
func through(text string, offset int, end string) int {
	if at := strings.Index(text[offset:], end); at >= 0 {
		return offset + at + len(end)
	}
	return len(text)
}

var (
	rawOpening     = pattern(`^[bc]?r(#*)"`)
	textBlockForm  = pattern(`(?s)^"""(?:\\.|[^\\])*?"""`)
	singleForm     = pattern(`(?s)^(?:'''.*?'''|'(?:\\.|[^\\'])*')`)
	cStringForm    = pattern(`^(?:@\$?"(?:""|[^"])*"|'(?:\\.|[^\\'\n]){1,8}')`)
	cRawOpening    = pattern(`^R"(\w*)\(`)
	directiveForm  = pattern(`^#(?:\\\r?\n|[^\n/]|/[^/*\n])*`)
	heredocOpening = pattern(`^<<(?:< ?|[-~]?)['"]?([A-Z_]\w*)`)
)

func rustRawString(text string) (int, kind) {
	if opening := rawOpening().FindStringSubmatch(text); opening != nil {
		return through(text, len(opening[0]), `"`+opening[1]), quoted
	}
	return 0, quoted
}

func textBlock(text string) (int, kind) { return len(textBlockForm().FindString(text)), quoted }

func singleQuoted(text string) (int, kind) {
	if form := singleForm().FindString(text); form != "" {
		return len(form), quoted
	}
	return textBlock(text)
}

func cText(text string) (int, kind) {
	if text[0] == '#' {
		return len(strings.TrimSpace(directiveForm().FindString(text))), opaque
	}
	if opening := cRawOpening().FindStringSubmatch(text); opening != nil {
		return through(text, len(opening[0]), ")"+opening[1]+`"`), opaque
	}
	if form := cStringForm().FindString(text); form != "" {
		return len(form), quoted
	}
	return textBlock(text)
}

func phpText(text string) (int, kind) {
	switch {
	case strings.HasPrefix(text, "?>"), strings.HasPrefix(text, "<!"), strings.HasPrefix(text, "<html"):
		return through(text, 0, "<?"), opaque
	case strings.HasPrefix(text, "<<<"):
		return rubyHeredoc(text)
	case text[0] == '#' && !strings.HasPrefix(text, "#["):
		return through(text, 0, "\n"), comment
	}
	return singleQuoted(text)
}

func rubyHeredoc(text string) (int, kind) {
	if opening := heredocOpening().FindStringSubmatch(text); opening != nil {
		if end := regexp.MustCompile(`\n[ \t]*` + opening[1] + `\b`).FindStringIndex(text); end != nil {
			return end[1], opaque
		}
	}
	return 0, opaque
}

// Chroma's lexers for JSX and TypeScript read the text between tags as code, and take the < of a comparison or of a
// type for a tag. TypeScript has JavaScript's tokens, so that lexer reads all of them, with a few more rules.
var (
	scriptLexer = chroma.MustNewLazyLexer(&chroma.Config{DotAll: true}, scriptRules)
	jsxLexer    = chroma.MustNewLazyLexer(&chroma.Config{DotAll: true}, jsxRules)
)

// valueExpected is the state of chroma's JavaScript lexer where an expression can start.
const valueExpected = "slashstartsregex"

// markup is the type of token for JSX tags, which are neither code nor a string.
const markup = chroma.GenericOutput

func rule(expression string, emit chroma.TokenType, next chroma.Mutator) chroma.Rule {
	return chroma.Rule{Pattern: expression, Type: emit, Mutator: next}
}

func scriptRules() chroma.Rules {
	rules := j.JavascriptRules.Clone()
	rules["root"] = slices.Insert(rules["root"], 0,
		rule(`(?<!\.)(?:return|typeof|case|in|of|yield|await|else|default|throw)\b`, chroma.Keyword, chroma.Push(valueExpected)),
		rule(`[\w$]+!?|\+\+|--|[ \t]+`, chroma.Name, nil))
	rules[valueExpected] = slices.Insert(rules[valueExpected], 1,
		rule(`/(?![/*])(?:\[(?:\\.|[^\]\n\\])*\]|\\.|[^/\n\\\[])+/[a-z]*`, chroma.StringRegex, chroma.Pop(1)),
		rule(`/`, chroma.Operator, chroma.Pop(1)))
	rules["interp-inside"] = slices.Insert(rules["interp-inside"], 0, rule(`\{`, chroma.Punctuation, chroma.Push("braces")))
	rules["braces"] = []chroma.Rule{
		rule(`\{`, chroma.Punctuation, chroma.Push("braces", valueExpected)),
		rule(`\}`, chroma.Punctuation, chroma.Pop(1)),
		chroma.Include("root"),
	}
	return rules
}

func jsxRules() chroma.Rules {
	rules := scriptRules()
	code := rule(`\{`, chroma.Punctuation, chroma.Push("braces", valueExpected))
	// <T,>, <T extends U> and <T>(x: T) open a function's type parameters.
	const opening = `<(?=[A-Za-z_>])(?!\w+\s*(?:,|=|extends\s)|[A-Z]\w*>\(\w*[:)])[\w.:-]*(?:<[^<>]*>)?`
	rules[valueExpected] = slices.Insert(rules[valueExpected], 0,
		rule(opening, markup, chroma.Mutators(chroma.Pop(1), chroma.Push("tag"))))
	rules["tag"] = []chroma.Rule{
		chroma.Include("commentsandwhitespace"),
		code,
		rule(`"[^"]*"|'[^']*'`, chroma.String, nil),
		rule(`/>`, markup, chroma.Pop(1)),
		rule(`>`, markup, chroma.Mutators(chroma.Pop(1), chroma.Push("children"))),
		rule(`[\w.:=-]+`, markup, nil),
	}
	rules["children"] = []chroma.Rule{
		code,
		rule(`</[^>]*>`, markup, chroma.Pop(1)),
		rule(`<[\w.:-]*(?:<[^<>]*>)?`, markup, chroma.Push("tag")),
		rule(`\s+`, chroma.Text, nil),
		rule(`[^<{\s]+(?:[ \t]+[^<{\s]+)*`, chroma.GenericEmph, nil),
	}
	return rules
}
