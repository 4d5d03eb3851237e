package terminal

import (
	"strings"

	"kelix/loop"
	"kelix/loop/overview"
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
	s.testsAndMutants(proven.Proof)
	if advice, _, _ := strings.Cut(proven.Advice, "\n"); proven.Grade == planning.Checked && advice != "" {
		s.Say("%s", safeText(advice))
	} else if proven.Advice != "" {
		s.indented(strings.Split(prompt.Excerpt(proven.Advice, longestAdvice), "\n"))
	}
	if proven.Grade == "" {
		s.Say("The checks ran in a clean copy of the commit, without the files that git ignores.")
	}
}

// TaskProof prints them for a task's work, if that is graded, and then the other reasons for a look.
func (s *Screen) TaskProof(task overview.TaskProof) {
	if task.Proof != nil {
		s.gradeOf(task)
	}
	if len(task.Reasons) > 0 {
		s.Say("%s", s.warn.Render("Reasons to look at "+task.Task+":"))
		s.indented(task.Reasons)
	}
}

func (s *Screen) gradeOf(task overview.TaskProof) {
	subject := task.Task
	if task.Held != "" {
		s.Say("%s %s", s.warn.Render(task.Task+" is held:"), safeText(task.Held))
		subject = "Its change"
	}
	switch task.Proof.Grade {
	case planning.Proved:
		s.Say("%s these tests fail without the change, and pass with it.", s.good.Render(subject+" is proved:"))
	case planning.Checked:
		s.Say("%s %s", s.warn.Render(subject+" is only checked:"), safeText(task.Proof.Reason))
	case planning.Attested:
		s.Say("%s is attested: the owner vouched for it.", subject)
	}
	s.testsAndMutants(*task.Proof)
}

func (s *Screen) testsAndMutants(proof planning.Proof) {
	s.indented(proof.Tests)
	if mutants := proof.Mutants; mutants.Tried > 0 {
		s.Say("The tests caught %d of %s.", mutants.Caught, count(mutants.Tried, "mutant"))
		for _, mutant := range mutants.Missed {
			s.Say("  missed %s", safeText(mutant.String()))
		}
	}
	if len(proof.ChangedTests) > 0 {
		s.Say("%s", s.warn.Render("These tests passed before, and now fail as they were written, are skipped or are gone:"))
		s.indented(proof.ChangedTests)
	}
}

// graded colours the grade that a proof's line starts with.
func (s *Screen) graded(line string) string {
	line = safeText(line)
	for _, grade := range []planning.Grade{planning.Proved, planning.Checked} {
		if rest, ok := strings.CutPrefix(line, string(grade)); ok {
			return s.state(string(grade)) + rest
		}
	}
	return line
}

func (s *Screen) indented(lines []string) {
	for _, line := range lines {
		s.Say("  %s", safeText(line))
	}
}
