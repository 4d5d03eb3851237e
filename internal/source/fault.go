package source

import (
	"slices"
	"strings"
)

// rank puts first the faults that a test is likeliest to notice by a wrong value.
type rank int

const (
	wrongResult rank = iota
	wrongBranch
	wrongOperator
	wrongEffect
	wrongLiteral
	wrongBoundary
	longShot // often changes nothing, or only crashes
)

// fault replaces a span of bytes.
type fault struct {
	span
	rank
	with, change string
	line         int
	function     int // tells a file's functions apart; 0 is outside all
	logging      bool
}

// faultList collects the faults of one file, in the lines that the change wrote.
type faultList struct {
	language
	path, text string
	lineStarts []int
	written    lineSet
	logLines   lineSet
	numbers    map[string]bool // the file's literals, which a label or a key must not repeat
	function   int             // the one being read
	faults     []fault
}

var (
	// What stands in for work that is not done: a test that notices a change to it proves nothing.
	placeholder = pattern(`(?i)not.?(?:yet.?)?implemented|unimplemented|\btodo[!(]|UnsupportedOperation|(?:panic|Error|New|Exception)!?\(.todo\b`)
	logCall     = pattern(`^(?:(?:\w+\.)*_*(?i:s?log|logger|logging|console|warnings)(?:\.\w+(?:\(\))?)+|` +
		`fmt\.Print\w*|System\.(?:out|err)\.\w+|Console\.Write\w*|\w+\.printStackTrace|p?print(?:ln|f)?|puts|` +
		`(?:log::|tracing::)?(?:e?print(?:ln)?|dbg|trace|debug|info|warn|error)!)\(|^fmt\.Fprint\w*\(os\.Std`)
)

func findFaults(file File, added lineSet, removed removedLines) *faultList {
	lang, _ := languageOf(file.Path, file.After)
	list := &faultList{language: lang, path: file.Path, text: file.After, written: added, logLines: lineSet{}, numbers: map[string]bool{}}
	offset := 0
	for line := range strings.Lines(list.text) {
		list.lineStarts = append(list.lineStarts, offset)
		offset += len(line)
	}
	switch lang.family {
	case unread:
	case golang:
		findGoFaults(list, removed)
	case shell:
		findShellFaults(list, removed)
	default:
		findTokenFaults(list, removed)
	}
	for i := range list.faults {
		list.faults[i].logging = list.logLines[list.faults[i].line]
	}
	return list
}

// keepNewCode narrows the written lines to those whose code is new, and is no placeholder.
func (l *faultList) keepNewCode(comments []span, removed removedLines) {
	code := []byte(l.text)
	for _, c := range comments {
		for i := c.from; i < min(c.to, len(code)); i++ {
			if code[i] != '\n' {
				code[i] = ' '
			}
		}
	}
	n := 0
	for line := range strings.Lines(string(code)) {
		if n++; l.written[n] && (removed.take(line) || placeholder().MatchString(line)) {
			delete(l.written, n)
		}
	}
}

func (l *faultList) lineAt(offset int) int {
	line, _ := slices.BinarySearch(l.lineStarts, offset+1)
	return line
}

func (l *faultList) wrote(offset int) bool { return l.written[l.lineAt(offset)] }

func (l *faultList) add(r rank, at span, with, change string) {
	if at.from <= at.to && at.to <= len(l.text) && l.wrote(at.from) && with != l.text[at.from:at.to] {
		l.faults = append(l.faults, fault{span: at, rank: r, with: with, change: change, line: l.lineAt(at.from), function: l.function})
	}
}

// replace adds a fault that is named by its old and new text.
func (l *faultList) replace(r rank, at span, with string) {
	l.add(r, at, with, short(l.text[at.from:at.to])+" to "+short(with))
}

// wrap adds a fault that puts the old text in place of the first … of a form.
func (l *faultList) wrap(r rank, at span, form, change string) {
	if at.from < at.to && l.wrote(at.from) {
		l.add(r, at, strings.Replace(form, "…", l.text[at.from:at.to], 1), change)
	}
}

// noteLogging marks the lines of a statement that only logs.
func (l *faultList) noteLogging(statement span) {
	if statement.from < statement.to && logCall().MatchString(l.text[statement.from:min(statement.to, statement.from+80)]) {
		for line := l.lineAt(statement.from); line <= l.lineAt(statement.to-1); line++ {
			l.logLines[line] = true
		}
	}
}

// operator adds the fault for an operator with two sides.
func (l *faultList) operator(at span) {
	old := l.text[at.from:at.to]
	for _, row := range []struct {
		rank
		pairs string
	}{
		{wrongOperator, "==:!= !=:== ===:!== !==:=== +:- -:+ *:+ /:* //:* %:* **:* +=:-= -=:+= *=:+= /=:*="},
		{wrongLiteral, "&&:|| ||:&& and:or or:and"},
		{wrongBoundary, "<:<= <=:< >:>= >=:>"},
	} {
		for pair := range strings.SplitSeq(row.pairs, " ") {
			if from, to, _ := strings.Cut(pair, ":"); from == old {
				l.replace(row.rank, at, to)
			}
		}
	}
}

func short(code string) string {
	code = strings.Join(strings.Fields(strings.ToValidUTF8(code, "?")), " ")
	if letters := []rune(code); len(letters) > 30 {
		return string(letters[:27]) + "..."
	}
	return code
}
