package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/overview"
)

// Diff is a change as the HTML shows it.
type Diff struct {
	ID    string // the start of its commit's hash, or of a held change's ID
	Title string
	Marks int
	Lines []DiffLine
}

// DiffLine is a line of a patch, or a mark.
type DiffLine struct{ Class, Text string }

// DiffTasks returns the tasks whose diffs a page has room for, in the order of the ranking.
func DiffTasks(r overview.Report) (tasks []string) {
	const most = 100
	add := func(task string, hasWork bool) {
		if hasWork && len(tasks) < most && !slices.Contains(tasks, task) {
			tasks = append(tasks, task)
		}
	}
	for _, e := range slices.Concat(r.Attention, r.Clean) {
		add(e.Task, len(e.Commits) > 0 || e.Change != "")
	}
	for _, traced := range slices.Backward(r.Trace) {
		for _, task := range traced.Tasks {
			add(task.Task, len(task.Commits) > 0)
		}
	}
	return tasks
}

// WithDiffs adds diffs, to which the page's commits then lead. A squash of several tasks is there once.
func (p Page) WithDiffs(diffs []overview.MarkedDiff) Page {
	var merged []overview.MarkedDiff
	for _, diff := range diffs {
		if i := slices.IndexFunc(merged, func(d overview.MarkedDiff) bool { return d.Commit == diff.Commit && d.Change == diff.Change }); i >= 0 {
			merged[i].Marks = slices.Concat(merged[i].Marks, diff.Marks)
		} else {
			merged = append(merged, diff)
		}
	}
	for _, diff := range merged {
		title := diff.Subject
		if diff.Commit == "" {
			title = "held: " + diff.Task + ": " + title
		}
		p.Diffs = append(p.Diffs, Diff{ID: commits(cmp.Or(diff.Commit, diff.Change)).Code[0], Title: text("%s", title).Text, Marks: len(diff.Marks), Lines: diffLines(diff)})
	}
	return p
}

// HasDiff reports whether the page shows that of a commit, as a cell names it.
func (p Page) HasDiff(id string) bool {
	return slices.ContainsFunc(p.Diffs, func(d Diff) bool { return d.ID == id })
}

// diffLines cuts a long patch, but keeps every mark with its line.
func diffLines(diff overview.MarkedDiff) (lines []DiffLine) {
	const mostLines, longestLine = 1500, 500
	marks := map[int][]DiffLine{}
	for _, mark := range diff.Marks {
		marks[mark.After] = append(marks[mark.After], DiffLine{"mark", mark.String()})
	}
	lines = marks[0]
	count := 0
	for line := range strings.Lines(diff.Patch) {
		if count++; count > mostLines && marks[count] == nil {
			continue
		}
		if line = strings.TrimRight(line, "\r\n"); len(line) > longestLine {
			line = line[:longestLine] + "…"
		}
		lines = append(append(lines, DiffLine{classOf(line), strings.ToValidUTF8(line, "?")}), marks[count]...)
	}
	if count > mostLines {
		lines = append(lines, DiffLine{"hunk", fmt.Sprintf("This is cut after %d of %d lines. kelix log has it all.", mostLines, count)})
	}
	return lines
}

func classOf(line string) string {
	for _, start := range [][2]string{{"diff --git ", "file"}, {"@@", "hunk"}, {"+++ ", "hunk"}, {"--- ", "hunk"}, {"index ", "hunk"}, {"+", "added"}, {"-", "removed"}} {
		if strings.HasPrefix(line, start[0]) {
			return start[1]
		}
	}
	return ""
}
