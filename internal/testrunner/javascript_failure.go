package testrunner

import (
	"net/url"
	"strconv"
	"strings"

	"kelix/internal/testresult"
	"kelix/markdown/lazy"
)

// nodeFailure is what a test of any of the runners for JavaScript threw.
type nodeFailure struct {
	Message, Stack string
	Actual         string // "undefined" if an assertion found that value, or that type
	IsAssertion    bool
}

// dottedName is a name such as cart.total or cart["total"], as opposed to the result of a call.
const dottedName = `[\w$.?!]+(?:\[["'][^"']*["']\])?`

var (
	colourCode = lazy.Regexp("\x1b\\[[\\d;]*m")
	stackFrame = lazy.Regexp(`(?m)^\s+at (?:[^/\n]*\(|async )?((?:file://)?/.*):(\d+):(\d+)\)?$`)
	// An assertion that expects another error quotes these. A snapshot that was never stored says nothing of the code.
	lacksName = lazy.Regexp(`\S is not (?:a function|a constructor|defined)\b|[Nn]ew snapshot was not written|Cannot read snapshot file|Snapshot '.*' not found`)
	lacksCode = lazy.Regexp(`^ReferenceError|Cannot find (?:module|package)|does not provide an export|Failed to (?:load url|resolve import)|` +
		`Class extends value undefined|does not exist (?:in the provided|on the) object|is not defined on the object|` +
		`must be a method\. Received undefined|Right-hand side of 'instanceof' is not|Cannot spy|: \w+ does not exist$`)
	// checksName fits an assertion that cannot fail for any other reason than a missing name.
	checksName = lazy.Regexp(`typeof\s+` + dottedName + `\s*[^\w$.?(\[].*["'](?:function|undefined)["']|` +
		`(?:instanceof |InstanceOf\(|any\()Function\b|\(\s*` + dottedName + `\s*\)\s*\.(?:toBeDefined|not\.toBeUndefined|to\.exist|toBeTypeOf\(.function|to\.be\.a\(.function|` +
		`(?:toHaveProperty|to\.have\.property)\(["'][^"']*["']\))|["']\s+in\s+` + dottedName + `\s*[,)]|\bhasOwn(?:Property)?\(`)
	// checksPresence fits one that checks a name only if it found nothing there.
	checksPresence = lazy.Regexp(`typeof\s+` + dottedName + `\s*[^\w$.?(\[]|\(\s*` + dottedName + `\s*\)\s*\.(?:toBeTruthy|toBeTypeOf|toBeInstanceOf|not\.toBe\(undefined)|` +
		`\b(?:assert|ok|not(?:Strict)?Equal)\(\s*` + dottedName + `\s*[,)]`)
	statementEnd = lazy.Regexp(`;|\)[ \t\r]*\n\s*[^\s.)]`)
)

// outcome looks at the assertion's source, since its error is the same for a missing name and for a wrong result.
func (f nodeFailure) outcome(source func(file string) string) testresult.Outcome {
	message := colourCode().ReplaceAllString(f.Message, "")
	switch {
	case lacksName().MatchString(message), !f.IsAssertion && lacksCode().MatchString(message):
		return testresult.Missing
	case !f.IsAssertion:
		return testresult.Crashed
	}
	if frames := f.frames(); len(frames) > 0 {
		statement := statementAt(source(frames[0].file), frames[0].line, frames[0].column)
		if checksName().MatchString(statement) || f.Actual == "undefined" && checksPresence().MatchString(statement) {
			return testresult.Missing
		}
	}
	return testresult.Failed
}

type nodeFrame struct {
	file         string
	line, column int
}

// frames returns the places of the stack that are in the project's own code.
func (f nodeFailure) frames() (frames []nodeFrame) {
	for _, match := range stackFrame().FindAllStringSubmatch(f.Stack, -1) {
		frame := nodeFrame{file: match[1]}
		if address, err := url.Parse(frame.file); err == nil && address.Scheme == "file" {
			frame.file = address.Path
		}
		frame.line, _ = strconv.Atoi(match[2]) // a number too large for this is in no file
		frame.column, _ = strconv.Atoi(match[3])
		if !isInstalled(frame.file) {
			frames = append(frames, frame)
		}
	}
	return frames
}

// statementAt returns the statement around a place, on one line.
func statementAt(source string, line, column int) string {
	lines := strings.SplitAfter(source, "\n")
	if line < 1 || line > len(lines) {
		return ""
	}
	place := len(strings.Join(lines[:line-1], "")) + min(max(column-1, 0), len(lines[line-1]))
	start := len(strings.Join(lines[:line-1], ""))
	// A matcher may stand on a later line than its expect().
	if before := strings.TrimSpace(source[start:place]); before == "." || before == ")." || before == ".not." {
		start = max(strings.LastIndex(source[:start], "expect("), 0)
	} else {
		start += strings.LastIndex(source[start:place], ";") + 1
	}
	end := len(source)
	if found := statementEnd().FindStringIndex(source[place:]); found != nil {
		end = place + found[0] + 1
	}
	return strings.Join(strings.Fields(source[start:end]), " ")
}

func (f nodeFailure) output() string {
	const mostBytes, mostFrames = 3000, 5
	text := strings.TrimSpace(colourCode().ReplaceAllString(f.Message, ""))
	if len(text) > mostBytes {
		text = strings.ToValidUTF8(text[:mostBytes], "") + "…"
	}
	frames := f.frames()
	for _, frame := range frames[:min(len(frames), mostFrames)] {
		text += "\n    at " + frame.file + ":" + strconv.Itoa(frame.line) + ":" + strconv.Itoa(frame.column)
	}
	return text
}
