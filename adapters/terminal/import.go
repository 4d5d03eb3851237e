package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kelix/planning"
	"kelix/planning/importer"
)

// Import prints what each plan added, or would add, and what did not carry over.
func (s *Screen) Import(result importer.Result, dryRun bool) {
	verb, claimed := "added", 0
	if dryRun {
		verb = "would add"
	}
	for _, report := range result.Reports {
		s.Say("%s %s", s.bold.Render(report.Kind+":"), safeText(report.File))
		if report.Added == (importer.Counts{}) {
			s.Say("  nothing new")
		} else {
			s.Say("  %s %s", verb, describeCounts(report.Added))
		}
		if report.Present > 0 {
			s.Say("  %s imported before", count(report.Present, "task"))
		}
		if dryRun {
			for _, task := range report.Preview {
				s.sayTruncated("    " + safeText(task))
			}
		}
		for _, remark := range report.Remarks {
			s.Say("  %s %s", s.warn.Render("note:"), safeText(remark))
		}
		claimed += report.Added.Claimed
	}
	for _, skipped := range result.Skipped {
		s.Say("%s %s", s.warn.Render("Not imported:"), safeText(skipped))
	}
	var files []string
	for _, file := range slices.Sorted(maps.Keys(result.Files)) {
		if !strings.Contains(file, "/") { // the context files have been counted
			files = append(files, planning.Path(file))
		}
	}
	switch {
	case dryRun:
		s.Say("Nothing was written.")
	case len(files) == 0:
	case claimed > 0:
		s.Say("Wrote %s.\nNext: kelix verify --all to attest the claimed work, then kelix loop", planning.List(files))
	default:
		s.Say("Wrote %s.\nNext: kelix loop", strings.Join(files, " and "))
	}
}

func describeCounts(c importer.Counts) string {
	tasks := fmt.Sprintf("%s (%d claimed", count(c.Tasks, "task"), c.Claimed)
	if c.Implied > 0 {
		tasks += fmt.Sprintf(", %d of them only implied by the source", c.Implied)
	}
	parts := []string{count(c.Phases, "phase"), tasks + ")", count(c.Requirements, "requirement")}
	if c.Contexts > 0 {
		parts = append(parts, count(c.Contexts, "context file"))
	}
	return strings.Join(parts, ", ")
}
