package planning

import (
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

// InertSummary returns an agent's summary as the body of a commit that is meant for a forge. It
// mentions nobody, closes nothing and stops no CI.
func InertSummary(summary string) string {
	const longest = 5000 // a message's body is cut at its end
	return Inert(strings.ToValidUTF8(summary[:min(len(summary), longest)], ""))
}

// SummaryIn reads it back from the whole message.
func SummaryIn(message string) string {
	_, body, _ := strings.Cut(message, "\n")
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(strings.Split(body, "\n"), IsTrailer), "\n"))
}

const joiner = "\u2060" // which does not show

var stopsCI = lazy.Regexp(`(?i)(\[(?:skip|no|ci|actions)|skip-checks)\b`)

// Inert keeps a forge from acting on a text, in a request or in a commit's message. It may be applied again.
func Inert(text string) string {
	return markdown.Inert(stopsCI().ReplaceAllString(strings.ReplaceAll(text, joiner, ""), "${1}"+joiner))
}

// ReviewIn returns what one commit's receipts say of a task's review.
func ReviewIn(commit Commit, task *TaskStatus) Review {
	var receipts Receipts
	receipts.Add(commit)
	if e := receipts.forTask(task.Task); e != nil {
		return receipts.reviewOf(e)
	}
	return Review{}
}
