package planning

import (
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

// Told is what the message of a commit that is meant for a forge says of its work.
type Told struct {
	Summary  string
	Findings []string // of the reviewer who accepted it
}

const findingPrefix = "Reviewer's finding: "

// Body returns that part of the message. It mentions nobody, closes nothing and stops no CI.
func (t Told) Body() string {
	const longestSummary = 5000 // a message's body is cut at its end
	paragraphs := []string{strings.ReplaceAll(strings.ToValidUTF8(t.Summary[:min(len(t.Summary), longestSummary)], ""), findingPrefix, "")}
	for _, finding := range t.Findings {
		paragraphs = append(paragraphs, findingPrefix+finding)
	}
	return Inert(strings.Join(paragraphs, "\n\n"))
}

// ToldIn reads it back from the whole message.
func ToldIn(message string) (t Told) {
	_, body, _ := strings.Cut(message, "\n")
	for line := range strings.Lines(body) {
		if finding, ok := strings.CutPrefix(line, findingPrefix); ok {
			t.Findings = append(t.Findings, strings.TrimSpace(finding))
		} else if !IsTrailer(line) {
			t.Summary += line
		}
	}
	t.Summary = strings.TrimSpace(t.Summary)
	return t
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
