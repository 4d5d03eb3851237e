package testrunner

import (
	"strings"

	"kelix/markdown/lazy"
)

var (
	// titleLiteral is the first argument of test(), it(), or what each() returns.
	titleLiteral = lazy.Regexp(`(?:\b(?:test|it)(?:\.\w+)*|[)` + "`" + `])\(\s*("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`)")
	placeholder  = lazy.Regexp(`\$\{[^}]*\}|%[psdifjoOc#$]|\$(?:#|\w+(?:\.\w+)*)`)
)

func isQuotedIn(source, title string) bool {
	return strings.Contains(source, `"`+title+`"`) || strings.Contains(source, "'"+title+"'") || strings.Contains(source, "`"+title+"`")
}

// templateOf returns the text in a file, such as "adds %i", that a title was made from. It returns "" if there is none.
func templateOf(title, source string) (template string) {
	if isQuotedIn(source, title) {
		return ""
	}
	longest := -1
	for _, match := range titleLiteral().FindAllStringSubmatch(source, -1) {
		text := match[1][1 : len(match[1])-1]
		parts := placeholder().Split(strings.ReplaceAll(text, "%%", "%\x00"), -1)
		if fixed := len(strings.Join(parts, "")); len(parts) > 1 && fixed > longest && hasParts(title, parts) {
			template, longest = text, fixed
		}
	}
	return template
}

// hasParts reports whether a title starts with the first part, ends with the last, and has the others between them.
func hasParts(title string, parts []string) bool {
	for i, part := range parts {
		part = strings.ReplaceAll(part, "\x00", "")
		before, after, isFound := strings.Cut(title, part)
		switch {
		case i == len(parts)-1:
			return strings.HasSuffix(title, part)
		case !isFound, i == 0 && before != "":
			return false
		}
		title = after
	}
	return false
}
