package agent

import (
	"bytes"
	"slices"
	"strings"

	"kelix/markdown/lazy"
)

const tailSize = 32 << 10

// lastLines keeps the end of what is written to it.
type lastLines struct{ tail []byte }

func (l *lastLines) Write(p []byte) (int, error) {
	if len(l.tail) > 2*tailSize {
		l.tail = append(l.tail[:0], l.tail[len(l.tail)-tailSize:]...)
	}
	l.tail = append(l.tail, p...)
	return len(p), nil
}

// last returns the last line that has any text.
func (l *lastLines) last() string {
	text := bytes.TrimSpace(l.tail)
	return string(text[bytes.LastIndexAny(text, "\r\n")+1:])
}

// limitPhrases are how agents and their services say it. The words "rate
// limit" alone are not among them: a task may well be about one.
var limitPhrases = lazy.Regexp(`(?i)` + strings.Join([]string{
	`you(?:['’]ve| have) (?:hit|reached) your (?:[\w-]+ ){0,3}limit`,
	`you(?:['’]ve| have) hit a rate limit`,
	`you have no quota`,
	`usage limit (?:reached|exceeded|has been reached)`,
	`(?:hour|daily|weekly|monthly|session) (?:request )?limit reached`,
	`limit reached\|\d+`,
	`rate[ _-]limit[ _-](?:reached|exceeded|error)`,
	`exhausted your (?:capacity|daily quota|quota)`,
	`RESOURCE_EXHAUSTED`,
	`429:? too many requests`,
	`API Error: (?:\D{0,20})429\b`,
	`out of (?:extra )?usage`,
}, "|"))

var testOutput = lazy.Regexp(`\bFAIL|(?i:\b(?:expect|assert|want))`)

// usageLimit returns the words by which the last lines report a usage limit,
// or "". Lines that repeat the prompt are the owner's words, not the agent's.
func (l *lastLines) usageLimit(prompt string) string {
	const linesRead = 10
	lines := strings.FieldsFunc(string(l.tail), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range slices.Backward(lines[max(0, len(lines)-linesRead):]) {
		at := limitPhrases().FindStringIndex(line)
		if at == nil || testOutput().MatchString(line[max(0, at[0]-80):at[0]]) {
			continue
		}
		// In a JSON stream the message ends with its string.
		said, _, _ := strings.Cut(line[at[0]:], `"`)
		said, _, _ = strings.Cut(said, `\`)
		if isJSON := strings.HasPrefix(line, "{"); !isJSON && !strings.Contains(prompt, strings.TrimSpace(line)) || isJSON && !strings.Contains(prompt, said) {
			return said
		}
	}
	return ""
}
