package suggest

import (
	"slices"
	"strings"

	"kelix/markdown/lazy"
)

// kelix prints other people's words behind "| ", or on one line behind words of its own.
// So how a line starts tells whose it is.
var (
	ownLine = lazy.Regexp(`^(Next: |To ask for a merge: |No run will do any work until |For a requirement's diffs: |Its verify commands passed at the gate\. |` +
		`That is not what landed; see |Try each one\. |If it is not met: |Mend that, in the project |Behind \S+: run git pull|\d+ tasks? proposed; see |\d+ earlier attempts?; |` +
		`Added [^:]*; the phase is open until | +and \d+ more; kelix | {13}fix: |No request is open\. |! ((proof|sandbox) +off, |worktrees +spare: ))`)
	blockedTask = lazy.Regexp(`(?m)^  (\S+) is blocked: `)
	// These end a cause or a notice, whose start may be an agent's.
	ownEnding = lazy.Regexp(`(the agent changed nothing and says that the task is done; if so, run kelix verify \S+( \(attempt \d+\))?|` +
		`; it is not called before [^;]+, unless you run kelix resume|, and kelix resume tries again now|, or give it with kelix cron --env-file|` +
		`a commit hook refused its words, which kelix log reviewer has|older receipts are not seen; run git fetch --unshallow|^a tick is overdue: [^;]+; see kelix doctor --cron)$`)
)

// Output rewords kelix's suggestions in what a command has printed. A diff, or an agent's
// text that stands alone, must not be passed.
func (w Wording) Output(text string) string {
	const hintIndent = 2 // below the cause that it is for
	for _, task := range blockedTask().FindAllStringSubmatch(text, -1) {
		w.Blocked = append(slices.Clip(w.Blocked), task[1])
	}
	lines := strings.Split(text, "\n")
	causeIndent := 0
	for i, line := range lines {
		words := strings.TrimLeft(line, " ")
		indent := len(line) - len(words)
		switch {
		case strings.HasPrefix(words, "|"):
			continue
		case ownLine().MatchString(line), strings.HasPrefix(words, "hint: ") && indent == causeIndent+hintIndent:
			lines[i] = w.Advice(line)
		default:
			lines[i] = w.Cause(line)
		}
		causeIndent = indent
	}
	return strings.Join(lines, "\n")
}

// Cause rewords why something has happened, which may be in anybody's words.
func (w Wording) Cause(text string) string {
	if strings.Contains(text, " asks: ") { // which an agent's words follow to the end
		return text
	}
	return ownEnding().ReplaceAllStringFunc(text, w.Advice)
}
