package importer

import (
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	titleColumn = lazy.Regexp(`(?i)^\W*(?:task|title|description|name|summary|action)\b|^任务$`)
	depsColumn  = lazy.Regexp(`(?i)^[*\s]*(?:depend|deps|blocked by|prerequisite|requires|after|依存|依赖|前置)`)
)

// row is a task that is written as a row of a table.
type row struct {
	text            string // its ID and title
	columns         string // the other cells, each under its column's name
	done, cancelled bool
}

func cells(line string) []string {
	parts := strings.Split(strings.Trim(strings.ReplaceAll(line, `\|`, "¦"), "|"), "|")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

// readRow looks for the ID in the first two cells, since a status may come
// first. An ID further right is a reference.
func readRow(header, values []string, startsTask func(string) bool) row {
	id := slices.IndexFunc(values, startsTask)
	if id < 0 || id > 1 || id == 1 && len(values[0]) > len("in progress") {
		return row{}
	}
	header = append(slices.Clone(header), make([]string, len(values))...)
	title := id
	if !strings.Contains(leadingMarks().ReplaceAllString(values[id], ""), " ") {
		title = titleCell(header, values, id)
	}
	r := row{text: values[id]}
	for i, value := range values {
		switch {
		case i == id || value == "":
		case i == title:
			r.text += " " + value
		case isOneOf(value, "P", "[P]") || isOneOf(header[i], "P", "[P]", "parallel") && saysDone(value):
			r.text = strings.Replace(r.text, values[id], values[id]+" [P]", 1)
		default:
			isStatus := i < id || isOneOf(strings.Trim(header[i], "*? "), "", "status", "state", "状态", "done", "complete", "completed", "✓")
			r.done = r.done || isStatus && (saysDone(value) || isOneOf(value, "x"))
			r.cancelled = r.cancelled || isStatus && cancelledStatus().MatchString(value)
			r.columns += strings.TrimPrefix(header[i]+": "+value+"\n", ": ")
		}
	}
	return r
}

// tableOrderRules reads the tables that have a column of dependencies, by line.
func tableOrderRules(doc markdown.Document) map[int]orderRule {
	steps, column := map[int]orderRule{}, -1
	for i, line := range doc.Lines {
		if !strings.HasPrefix(line.Text, "|") {
			continue
		}
		values := cells(line.Text)
		if i == 0 || !strings.HasPrefix(doc.Lines[i-1].Text, "|") {
			column = slices.IndexFunc(values, depsColumn().MatchString)
		} else if column > 0 && column < len(values) {
			steps[line.Number] = orderRule{earlier: taskIDs(values[column]), later: taskIDs(values[0])}
		}
	}
	return steps
}

// titleCell returns the cell that its column calls a title, or else the longest.
func titleCell(header, values []string, id int) int {
	longest := id
	for i := id + 1; i < len(values); i++ {
		if titleColumn().MatchString(header[i]) {
			return i
		}
		if longest == id || len(values[i]) > len(values[longest]) {
			longest = i
		}
	}
	return longest
}
