package risk

import (
	"path"
	"slices"
	"strings"
)

// language is how tests and definitions look in some source files. A pattern
// that finds a name captures it.
type language struct {
	extensions string
	spans      []span // the first that fits counts
	heredocs   bool
	label      pattern // stands to the left of the block that it is in

	annotation pattern // a line that belongs to the declaration after it
	container  pattern // a type or module, which may hold definitions
	function   pattern
	value      pattern // a constant or variable outside any function
	member     pattern // what defines a name only inside a container

	test      pattern
	testMark  pattern // an annotation that makes a function a test
	byName    bool    // only a name makes a test, so ordinary or local functions may look like one
	group     pattern // of tests
	row       pattern // a named case in a table
	runsRows  pattern
	skipMark  pattern // on a declaration or its annotations
	skipCall  pattern // a statement that skips whatever holds it
	focusMark pattern // turns every other test off
}

const (
	quotedName = `(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|` + "`([^`]*)`)"
	modifiers  = `(?:(?:public|private|protected|internal|fileprivate|open|static|final|abstract|sealed|override|virtual|async|suspend|inline|partial|readonly|data|mutating|export|default|declare)\s+)*`
	// typedFunction is a return type and a name, in the manner of C.
	typedFunction = `(?:[\w.:*&?\[\]]+(?:<.*>)?[*&?\[\]]*\s+|<.*>\s+)+[*&]*(?:\w+::)*(\w+)(?:<[\w, ]*>)?\s*\(`
	toLineEnd     = "\n"
)

var (
	slashComment = span{open: "//", close: toLineEnd, comment: true}
	blockComment = span{open: "/*", close: "*/", comment: true, multiline: true}
	hashComment  = span{open: "#", close: toLineEnd, comment: true}
	wordComment  = span{open: "#", close: toLineEnd, comment: true, after: " \t;"}
	tripleQuotes = span{open: `"""`, close: `"""`, multiline: true}
	doubleQuotes = span{open: `"`, close: `"`}
	singleQuotes = span{open: `'`, close: `'`}
	cSpans       = []span{slashComment, blockComment, tripleQuotes, doubleQuotes, singleQuotes}
	jumpLabel    = startsWith(`\w+:$`)
	atSign       = startsWith(`(?:@[\w.:]+(?:\([^)]*\))?\s*)+`)
)

// plainText covers tables, golden files and scripts such as testscript's.
var plainText = language{
	spans:    []span{{open: "# ", close: toLineEnd, comment: true, after: toLineEnd}},
	skipCall: startsWith(`(?:\[.*\]\s+)*(?:skip|stop)(?:\s+['"]|$)`),
}

func languageOf(file File) *language {
	extension := strings.TrimPrefix(path.Ext(file.Path), ".")
	if extension == "" {
		extension = interpreterOf(file.Before + file.After[:min(len(file.After), longestLine)])
	}
	for _, language := range languages {
		if slices.Contains(strings.Fields(language.extensions), extension) {
			return language
		}
	}
	return &plainText
}

var shebang = startsWith(`#!.*?\b(?:(?:ba|da|z|k)?(sh)|(bats)|(py)thon[\d.]*|(node)|(ruby))\b`)

func interpreterOf(text string) string {
	name, _, _ := shebang.cut(truncateLine(text))
	return name
}
