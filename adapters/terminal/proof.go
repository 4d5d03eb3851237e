package terminal

import (
	"fmt"
	"strings"

	"kelix/loop"
	"kelix/loop/prompt"
	"kelix/planning"
)

// Proven prints the answers to the three questions about a change.
func (s *Screen) Proven(proven loop.Proven) {
	const longestAdvice = 3000
	switch proven.Grade {
	case planning.Proved:
		s.Say("%s these tests fail without the change, and pass with it.", s.good.Render("Proved:"))
	case planning.Checked:
		s.Say("%s the checks pass, but %s.", s.warn.Render("Not proved:"), safeText(proven.Reason))
	default:
		s.Say("%s %s.", s.bad.Render("Not proved:"), safeText(proven.Reason))
	}
	s.indented(proven.Tests)
	if mutants := proven.Mutants; mutants.Tried > 0 {
		s.Say("The tests caught %d of %s.", mutants.Caught, count(mutants.Tried, "mutant"))
		for _, mutant := range mutants.Missed {
			s.Say("  missed %s", safeText(fmt.Sprint(mutant)))
		}
	}
	if len(proven.ChangedTests) > 0 {
		s.Say("%s", s.warn.Render("These tests passed before, and now fail as they were written, are skipped or are gone:"))
		s.indented(proven.ChangedTests)
	}
	if advice, _, _ := strings.Cut(proven.Advice, "\n"); proven.Grade == planning.Checked && advice != "" {
		s.Say("%s", safeText(advice))
	} else if proven.Advice != "" {
		s.indented(strings.Split(prompt.Excerpt(proven.Advice, longestAdvice), "\n"))
	}
}

func (s *Screen) indented(lines []string) {
	for _, line := range lines {
		s.Say("  %s", safeText(line))
	}
}
