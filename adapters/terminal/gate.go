package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kelix/loop"
	"kelix/loop/overview"
	"kelix/planning"
)

// Gate prints each requirement of a phase with its tasks, commits and grade, and
// what is missing.
func (s *Screen) Gate(gate overview.Gate, flags string) {
	verdict := s.warn.Render("open")
	if gate.State == planning.Closed {
		verdict = s.good.Render("closed") + " by " + shortHash(gate.Commit)
	}
	heading := "Missing:"
	if gate.Archived {
		verdict += ", and in the archive"
	} else if gate.State == planning.Closed && len(gate.Broken) > 0 {
		verdict, heading = verdict+", but "+s.bad.Render("the checks of "+planning.List(gate.Broken)+" now fail"), NeedsYou
	}
	s.Say("Phase %s%s is %s", s.bold.Render(gate.ID), inParentheses(safeText(gate.Title)), verdict)
	rows := [][]string{{"REQUIREMENT", "STATE", "TASKS", "COMMITS", "REVIEW", "TEXT"}}
	var grades [][]string
	for _, requirement := range gate.Coverage {
		r := overview.TraceOf(requirement)
		state := string(r.State)
		if slices.Contains(gate.Broken, r.Requirement) {
			state = "failing"
		}
		grades = append(grades, s.gradeRows(r)...)
		rows = append(rows, []string{r.Requirement, s.state(state) + ifTried(requirement), taskList(r.Tasks), commitList(r.Commits), reviewList(r.Tasks), safeText(r.Text)})
	}
	if others := gate.Others(); len(others.Tasks) > 0 {
		rows = append(rows, []string{"(none)", "-", taskList(others.Tasks), commitList(others.Commits), reviewList(others.Tasks)})
		grades = append(grades, s.gradeRows(others)...)
	}
	if len(rows) > 1 {
		for _, line := range table(rows) {
			s.sayTruncated(line)
		}
	}
	if gate.Graded && len(grades) > 0 {
		s.Say("Evidence:")
		for _, line := range table(grades) {
			s.Say("%s", line)
		}
	}
	if i := slices.IndexFunc(gate.Coverage, func(r *planning.RequirementStatus) bool { return len(r.Commits) > 0 }); i >= 0 {
		s.Say("%s", s.dim.Render("For a requirement's diffs: "+planning.Command("log", gate.Coverage[i].ID)+" --landed"+flags))
	}
	if gate.IsUnchecked && !gate.Archived {
		s.Say("%s", s.dim.Render("Its verify commands passed at the gate. This clone has not run them on the present code; kelix loop does."))
	}
	s.Blockers(heading, gate.Missing, flags)
}

// gradeRows gives a requirement's grade, and the grades of those of its tasks that it does not tell.
func (s *Screen) gradeRows(r overview.Traced) (rows [][]string) {
	const mostTasks = 10
	told := s.graded(r.Proof.String())
	if r.Proof.Grade != "" {
		rows = append(rows, []string{"", r.Requirement, told})
	}
	untold := slices.DeleteFunc(slices.Clone(r.Tasks), func(task overview.Evidence) bool {
		return task.Proof == nil || task.Attested || task.Proof.Grade == planning.Proved && r.Proof.Grade == planning.Proved ||
			strings.Contains(told, " "+task.Task+": "+task.Proof.Reason)
	})
	for _, task := range untold[:min(mostTasks, len(untold))] {
		rows = append(rows, []string{"", task.Task, s.graded(task.Proof.String())})
	}
	if rest := len(untold) - mostTasks; rest > 0 {
		rows = append(rows, []string{"", "", fmt.Sprintf("and %d more; kelix log TASK shows each", rest)})
	}
	return rows
}

func ifTried(requirement *planning.RequirementStatus) string {
	if requirement.Tried() == "" {
		return ""
	}
	return ", tried"
}

func workOf(task overview.Evidence) string {
	switch {
	case task.State != planning.Verified:
		return string(task.State)
	case task.Attested:
		return shortHash(task.Commit)
	}
	return commitList(task.Commits)
}

func taskList(tasks []overview.Evidence) string {
	names := make([]string, len(tasks))
	for i, task := range tasks {
		switch names[i] = task.Task; {
		case task.Attested:
			names[i] += inParentheses("attested")
		case task.State != planning.Verified:
			names[i] += inParentheses(string(task.State))
		}
	}
	return cmp.Or(planning.List(names), "-")
}

// reviewList names each task only where their reviews differ.
func reviewList(tasks []overview.Evidence) string {
	var reviews, named []string
	for _, task := range tasks {
		if task.State == planning.Verified {
			reviews, named = append(reviews, task.Review), append(named, task.Task+" "+task.Review)
		}
	}
	if reviews = slices.Compact(reviews); len(reviews) == 1 {
		return reviews[0]
	}
	return cmp.Or(planning.List(named), "-")
}

func commitList(commits []string) string {
	shortened := make([]string, len(commits))
	for i, commit := range commits {
		shortened[i] = shortHash(commit)
	}
	return cmp.Or(planning.List(shortened), "-")
}

func inParentheses(words string) string {
	if words == "" {
		return ""
	}
	return " (" + words + ")"
}

// Audit prints each gate of a milestone, and how each check has fared.
func (s *Screen) Audit(audit loop.Audit, flags string) {
	s.Say("Milestone %s%s at %s", s.bold.Render(safeText(audit.ID)), inParentheses(safeText(audit.Title)), shortHash(audit.Commit))
	for _, gate := range audit.Gates {
		s.Say("")
		s.Gate(gate, flags)
	}
	s.Say("\nChecks, run just now:")
	for _, check := range audit.Checks {
		verdict := s.good.Render("passed")
		if check.Failure != "" {
			verdict = s.bad.Render("failed")
		}
		s.Say("  %s  %s%s", verdict, safeText(check.Command), inParentheses(check.Requirement))
		if check.Transcript != "" {
			s.Say("    %s", s.dim.Render("output: "+check.Transcript))
		}
	}
	if audit.Passed() {
		s.suggestNext(planning.Command("milestone complete") + flags)
	}
}

// Requirement prints what the owner needs in order to try one.
func (s *Screen) Requirement(requirement *planning.RequirementStatus) {
	s.Say("%s: %s (%s)", s.bold.Render(requirement.ID), safeText(requirement.Text), s.state(string(requirement.State))+ifTried(requirement))
	for _, task := range overview.TraceOf(requirement).Tasks {
		s.Say("  %s: %s%s", task.Task, safeText(task.Title), inParentheses(workOf(task)))
	}
	for _, command := range requirement.Verify {
		s.Say("  %s", s.dim.Render("verify: "+safeText(command)))
	}
}

// RequirementGrade prints what tests show of one, below what Requirement prints.
func (s *Screen) RequirementGrade(requirement *planning.RequirementStatus) {
	for _, row := range s.gradeRows(overview.TraceOf(requirement)) {
		s.Say("  %s", strings.TrimPrefix(row[1]+" is "+row[2], " is "))
	}
}

// Completed prints where a finished milestone has gone.
func (s *Screen) Completed(done loop.Completed) {
	s.Say("%s %s is tagged %s.", s.good.Render("Milestone "+safeText(done.ID)+" is complete:"), shortHash(done.Commit), safeText(done.Tag))
	s.Say("Moved %s and %s to %s/.", count(done.Phases, "phase"), count(done.Tasks, "task"), done.Folder)
}
