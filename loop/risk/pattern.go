package risk

import (
	"regexp"
	"strings"

	"kelix/markdown/lazy"
)

// pattern is a regular expression that is compiled on first use, since most
// commands never need it. A nil pattern matches nothing.
type pattern func() *regexp.Regexp

func anyOf(expressions ...string) pattern {
	return lazy.Regexp(strings.Join(expressions, "|"))
}

// startsWith is anyOf for the start of the text.
func startsWith(expressions ...string) pattern {
	return anyOf(`^(?:` + strings.Join(expressions, "|") + `)`)
}

func (p pattern) matches(text string) bool {
	return p != nil && text != "" && p().MatchString(text)
}

// cut returns the first group that matched, and the text after the match.
func (p pattern) cut(text string) (group, rest string, ok bool) {
	if p == nil {
		return "", text, false
	}
	at := p().FindStringSubmatchIndex(text)
	if at == nil {
		return "", text, false
	}
	for i := 2; i < len(at) && group == ""; i += 2 {
		if at[i] >= 0 {
			group = text[at[i]:at[i+1]]
		}
	}
	return group, text[at[1]:], true
}
