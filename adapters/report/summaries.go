package report

import (
	"fmt"
	"strings"

	"kelix/loop/overview"
	"kelix/planning"
)

// OfSubmission lays out the body of a pull request.
func OfSubmission(s overview.Submission) Page {
	others := Section{Title: "Other tasks", Head: []string{"Task", "Commits", "Checks passed", "Review", evidenceHead}}
	if len(s.Trace) == 0 {
		others.Title = "Tasks"
	}
	for _, task := range s.Others {
		others.Rows = append(others.Rows, evidenceCells(task))
	}
	unproved := Section{Title: "Other commits, which the above is no evidence for", Head: []string{"Commit", "Subject"}}
	for _, commit := range s.Unproved {
		subject, _, _ := strings.Cut(commit.Message, "\n")
		unproved.Rows = append(unproved.Rows, []Cell{commits(commit.Hash), text("%s", subject)})
	}
	var tasks []overview.Evidence
	for _, traced := range s.Trace {
		tasks = append(tasks, traced.Tasks...)
	}
	page := Page{
		Subtitle: "Coding agents did the tasks below, except any marked attested, and kelix ran the checks before each got its receipt.",
		Sections: []Section{waitingSection(s.Open), concernsSection(append(tasks, s.Others...)), gatesSection(s.Gates), traceSection(s.Trace, s.Graded), others, doubtsSection(append(tasks, s.Others...)), unproved},
	}
	if !s.Graded {
		return page.withoutEvidence()
	}
	page.Subtitle += " " + gradesLegend
	return page
}

// OfStatus lays out where a project stands, for the instructions of an agent.
func OfStatus(status overview.Status, flags string) Page {
	const most = 5
	next := Section{Title: "Next tasks", Head: []string{"Task", "Title"}}
	for _, task := range status.Next[:min(most, len(status.Next))] {
		next.Rows = append(next.Rows, []Cell{text("%s", task.ID), text("%s", task.Title)})
	}
	where := fmt.Sprintf("Tasks verified: %d of %d.", status.Verified(), len(status.Tasks))
	if grades := status.Grades(); grades != "" {
		where += " Of those: " + grades + "."
	}
	if status.Phase != "" {
		where = "The active phase is " + status.Phase + ". " + where
	}
	return Page{
		Subtitle: fmt.Sprintf("kelix runs this project's plan, which is in %s/. %s This block is a snapshot; kelix status%s is current. Only kelix ticks tasks.", planning.Folder, where, flags),
		Sections: []Section{next, waitingSection(status.Blockers[:min(most, len(status.Blockers))])},
	}
}

func waitingSection(causes []string) Section {
	s := Section{Title: "Waiting for the owner", Head: []string{"What"}}
	for _, cause := range causes {
		s.Rows = append(s.Rows, []Cell{text("%s", cause)})
	}
	return s
}
