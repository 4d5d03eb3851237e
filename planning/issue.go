package planning

import (
	"cmp"
	"fmt"
	"strings"
)

// The ImportedFile has a line for each issue of a forge that has been made a task.
const issueLine = "- issue %d is task %s"

// IssueTasks returns the tasks' IDs by the issues' numbers.
func IssueTasks(imported string) map[int]string {
	tasks := map[int]string{}
	for line := range strings.Lines(imported) {
		var number int
		var id string
		if _, err := fmt.Sscanf(strings.TrimSpace(line), issueLine, &number, &id); err == nil {
			tasks[number] = id
		}
	}
	return tasks
}

// WithIssueTask returns that file with one more.
func WithIssueTask(imported string, number int, id string) string {
	const title = "# Imported\n\nkelix does not add these again once you have deleted them from the plan.\nTo get one back, remove its line here.\n\n"
	if imported = cmp.Or(imported, title); !strings.HasSuffix(imported, "\n") {
		imported += "\n"
	}
	return imported + fmt.Sprintf(issueLine+"\n", number, id)
}

// QuotingText returns the text of a task whose title and notes are foreign words. As
// a quotation, no line of them is a field, a note, a check or another task.
func QuotingText(id, title, lead, words string) string {
	const longest, longestLine = 20_000, 4000
	lines := []string{id + ": " + cmp.Or(PlainTitle(title), "untitled")}
	if strings.TrimSpace(words) != "" {
		lines = append(lines, lead)
	}
	size := 0
	for line := range strings.Lines(strings.TrimSpace(words)) {
		if size += len(line); size > longest {
			lines = append(lines, "The rest is too long to quote.")
			break
		}
		lines = append(lines, quoteLine(line, longestLine))
	}
	return strings.Join(lines, "\n")
}
