package agent

import (
	"regexp"
	"slices"
	"strings"

	"kelix/adapters/agent/stream"
	"kelix/markdown/lazy"
)

// printedErrors is how a program tells of its service's errors in plain text,
// which its exit status may not reflect.
type printedErrors struct {
	start     func() *regexp.Regexp // matches the first line of one
	recovered func() *regexp.Regexp // matches what follows one that it got over; it may be nil
}

// lineStarting passes over a warning sign, but no bullet or quote, which would be the model's.
func lineStarting(pattern string) func() *regexp.Regexp {
	return lazy.Regexp(`^[\s\p{So}\x{FE0F}]*(?:(?i:error|execution failed): )*(?:` + pattern + `)`)
}

var (
	ampErrors    = printedErrors{start: lineStarting(`No API key found|Error: `)}
	cursorErrors = printedErrors{start: lineStarting(`\w*Error: |Cannot use this model`)}
	kiroErrors   = printedErrors{start: lineStarting(`Monthly request limit reached|Kiro (?:is having trouble responding|rate limit reached)|You are not logged in`)}

	copilotErrors = printedErrors{
		start:     lineStarting(`(?:402 )?You have no quota|(?:Sorry, y|Y)ou(?:['’]ve| have) (?:hit a|exceeded your \w+) rate limit|No authentication information|Model call failed: `),
		recovered: lazy.Regexp(`(?m)^\s*[●✓]`),
	}
	aiderErrors = printedErrors{
		start:     lineStarting(`litellm\.[\w.]*(?:Error|Timeout)\b|Model \S+ has hit a token limit|No LLM model was specified`),
		recovered: lazy.Regexp(`(?m)^(?:Tokens: .* sent|Applied edit to |Retrying in .*\n\S)`),
	}
)

var colour = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)

// last returns the error that the output ends with, or nil. Lines that repeat
// the prompt are the owner's words.
func (p printedErrors) last(output []byte, prompt string) *stream.Failure {
	const linesRead = 25 // a backtrace or a table of usage may follow
	if p.start == nil {
		return nil
	}
	lines := strings.FieldsFunc(colour().ReplaceAllString(string(output), ""), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = lines[max(0, len(lines)-linesRead):]
	for i, line := range slices.Backward(lines) {
		if !p.start().MatchString(line) || strings.Contains(prompt, strings.TrimSpace(line)) {
			continue
		}
		if p.recovered != nil && p.recovered().MatchString(strings.Join(lines[i+1:], "\n")) {
			return nil
		}
		return &stream.Failure{Message: strings.Join(strings.Fields(strings.Join(lines[i:], " ")), " ")}
	}
	return nil
}
