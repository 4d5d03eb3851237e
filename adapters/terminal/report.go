package terminal

import (
	"fmt"
	"slices"
	"strings"

	"kelix/adapters/report"
	"kelix/loop"
	"kelix/loop/overview"
	"kelix/planning"
)

// Report prints a report in about one screen.
func (s *Screen) Report(page report.Page) {
	const mostNeeds, longestNeed, mostRows, mostDoubts = 10, 600, 6, 2
	s.Say("%s, %s", s.bold.Render(safeText(page.Title)), safeText(page.Subtitle))
	for _, section := range page.Shown() {
		switch {
		case section.Title == report.TraceTitle:
		case len(section.Rows) == 0:
			s.Say("%s %s", s.bold.Render(section.Title+":"), section.Empty)
		case section.Urgent:
			s.Say("%s", s.warn.Render(section.Title+":"))
			for _, row := range section.Rows[:min(mostNeeds, len(section.Rows))] {
				s.Say("  %s\n    %s", planning.OneLine(safeText(row[0].Text), longestNeed), s.bold.Render(safeText(strings.Join(row[1].Code, ", then "))))
			}
			s.moreRows(len(section.Rows) - mostNeeds)
		default:
			s.Say("%s", s.bold.Render(fmt.Sprintf("%s (%d):", section.Title, len(section.Rows))))
			if section.Title == report.DoubtsTitle {
				s.rows(section.Rows, mostDoubts)
			} else {
				s.rows(section.Rows, mostRows)
			}
		}
	}
}

// rows shows the first rows, or those that lead up to the active phase.
func (s *Screen) rows(all [][]report.Cell, most int) {
	active := slices.IndexFunc(all, func(row []report.Cell) bool { return row[1].State && row[1].Text == string(planning.Active) })
	from := max(0, min(active+2, len(all))-most)
	var rows [][]string
	grades := map[int]string{} // a line's end would be cut off, so each has its own
	for i, row := range all[from:min(from+most, len(all))] {
		cells := []string{""}
		for _, cell := range row {
			switch {
			case cell.State:
				cells = append(cells, s.state(cell.Text))
			case cell.Grade != "":
				grades[i] = s.graded(cell.String())
			default:
				cells = append(cells, safeText(cell.String()))
			}
		}
		rows = append(rows, cells)
	}
	for i, line := range table(rows) {
		if s.sayTruncated(line); grades[i] != "" {
			s.sayTruncated("    " + grades[i])
		}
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
