package terminal

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"kelix/adapters/report"
	"kelix/loop"
	"kelix/loop/overview"
	"kelix/planning"
)

// Report prints the first rows of each part. Its last lines say what waits for the owner, and what to read.
func (s *Screen) Report(page report.Page) {
	const mostEntries, mostClean, mostRows, longestReason = 10, 8, 3, 600
	s.Say("%s, %s", s.bold.Render(safeText(page.Title)), safeText(page.Subtitle))
	var notes []string // which come last, where they stay in sight on a small screen
	for _, section := range page.Shown() {
		heading := s.bold
		if section.Urgent {
			heading = s.warn
		}
		if section.Title == report.TraceTitle {
			continue
		} else if len(section.Rows) == 0 {
			s.Say("%s %s", heading.Render(section.Title+":"), section.Empty)
			continue
		}
		s.Say("%s", heading.Render(fmt.Sprintf("%s (%d):", section.Title, len(section.Rows))))
		switch section.Title {
		case report.NeedsTitle:
			s.entries(section.Rows, mostEntries, s.need)
		case report.ToReadTitle:
			s.entries(section.Rows, mostEntries, func(row []report.Cell) { s.reasons(row[0].Text, row[1].List, longestReason) })
		case report.CleanTitle, report.PlainTitle:
			s.entries(section.Rows, mostClean, func(row []report.Cell) {
				line := "  " + safeText(row[0].Text)
				if row[1].Grade != "" {
					line += " — " + s.graded(row[1].String())
				}
				s.sayTruncated(line)
			})
		default:
			s.rows(section.Rows, mostRows)
		}
		if section.Note != "" {
			notes = append(notes, section.Note)
		}
	}
	if page.Waiting != "" {
		notes = append(notes, page.Waiting)
	}
	for _, note := range slices.Backward(notes) {
		s.Say("%s", s.bold.Render(safeText(note)))
	}
}

func (s *Screen) entries(rows [][]report.Cell, most int, say func(row []report.Cell)) {
	for _, row := range rows[:min(most, len(rows))] {
		say(row)
	}
	s.moreRows(len(rows) - most)
}

func (s *Screen) need(row []report.Cell) {
	s.reasons(row[0].Text, row[1].List, math.MaxInt)
	if do := strings.TrimSpace(row[2].URL + " " + strings.Join(row[2].Code, ", then ")); do != "" {
		s.Say("    %s", s.bold.Render(safeText(do)))
	}
}

// reasons gives a task's first reason whole, and a line to each of the next.
func (s *Screen) reasons(task string, reasons []string, longestFirst int) {
	const most, usualWidth = 4, 100
	first := planning.OneLine(wholeText(reasons[0]), longestFirst)
	if line := "  " + s.bold.Render(safeText(task)) + " — " + first; task == "" {
		s.Say("  %s", first)
	} else if len(reasons) == 1 && ansi.StringWidth(line) <= cmp.Or(s.width(), usualWidth) {
		s.Say("%s", line)
	} else {
		s.sayTruncated("  " + s.bold.Render(safeText(task)))
		s.Say("    %s", first)
	}
	for _, reason := range reasons[1:min(most, len(reasons))] {
		s.sayTruncated("    " + safeText(reason))
	}
	if rest := len(reasons) - most; rest > 0 {
		s.Say("    %s", s.dim.Render("and "+count(rest, "more reason")))
	}
}

// rows shows the first rows, or those that lead up to the active phase.
func (s *Screen) rows(all [][]report.Cell, most int) {
	active := slices.IndexFunc(all, func(row []report.Cell) bool { return row[1].State && row[1].Text == string(planning.Active) })
	from := max(0, min(active+2, len(all))-most)
	var rows [][]string
	for _, row := range all[from:min(from+most, len(all))] {
		cells := []string{""}
		for _, cell := range row {
			if cell.State {
				cells = append(cells, s.state(cell.Text))
			} else {
				cells = append(cells, safeText(cell.String()))
			}
		}
		rows = append(rows, cells)
	}
	for _, line := range table(rows) {
		s.sayTruncated(line)
	}
	s.moreRows(len(all) - most)
}

func (s *Screen) moreRows(rows int) {
	if rows > 0 {
		s.Say("  %s", s.dim.Render(fmt.Sprintf("and %d more; --format md or html has them all", rows)))
	}
}

// Undone prints what was reverted, and what depends on it.
func (s *Screen) Undone(undone loop.Undone, flags string) {
	s.Say("Reverted %s in %s.", undone.Task, shortHash(undone.Commit))
	if len(undone.Dependents) > 0 {
		s.Say("%s", s.warn.Render("These depend on it, and were left as they are:"))
	}
	for _, task := range undone.Dependents {
		s.sayTruncated(fmt.Sprintf("  %s (%s): %s", task.ID, s.state(string(task.State)), safeText(task.Title)))
	}
	s.Say("Remove it from the backlog, or have it done again with %s%s.", planning.Command("reopen", undone.Task), flags)
}

// StatusLine says where a project stands in one line. It holds no free text and
// no escape sequence, so a prompt or a status bar can show it as it is.
func StatusLine(status overview.Status, context int) string {
	parts := []string{strings.TrimSpace(fmt.Sprintf("%s %d/%d", status.Phase, status.Verified(), len(status.Tasks)))}
	var running []string
	for _, task := range status.Tasks {
		if task.State == planning.Running {
			running = append(running, task.ID)
		}
	}
	switch {
	case len(running) > 2:
		parts = append(parts, fmt.Sprintf("%s +%d", running[0], len(running)-1))
	case len(running) > 0:
		parts = append(parts, strings.Join(running, " "))
	case status.Running:
		parts = append(parts, "running")
	case status.Stopped:
		parts = append(parts, "stopped")
	case status.RetryAt != nil:
		parts = append(parts, "paused until "+status.RetryAt.Local().Format("Mon 15:04"))
	}
	if n := len(status.Needs); n == 1 && status.Needs[0].Task != "" {
		parts = append(parts, status.Needs[0].Task+" needs you")
	} else if n > 0 {
		parts = append(parts, fmt.Sprintf("needs you: %d", n))
	}
	if context > 0 {
		parts = append(parts, fmt.Sprintf("ctx %dk", (context+999)/1000))
	}
	if today := status.Spend.TodayUSD; today != nil && *today > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f today", *today))
	}
	return "kelix " + strings.Join(parts, " · ")
}
