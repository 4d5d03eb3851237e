package terminal

import (
	"cmp"
	"slices"

	"kelix/loop"
	"kelix/planning"
)

// Gate prints each requirement of a phase with its tasks and commits, and what
// is missing.
func (s *Screen) Gate(gate loop.Gate, flags string) {
	verdict := s.warn.Render("open")
	if gate.State == planning.Closed {
		verdict = s.good.Render("closed") + " by " + short(gate.Commit)
	}
	s.Say("Phase %s%s is %s", s.strong.Render(gate.ID), parenthesis(text(gate.Title)), verdict)
	rows := [][]string{{"REQUIREMENT", "STATE", "TASKS", "COMMITS", "TEXT"}}
	for _, requirement := range gate.Coverage {
		rows = append(rows, []string{requirement.ID, s.state(string(requirement.State)), taskList(requirement.Tasks), commitList(requirement.Commits), text(requirement.Text)})
	}
	others := slices.DeleteFunc(slices.Clone(gate.Tasks), func(task *planning.TaskStatus) bool { return len(task.Requirements) > 0 })
	if len(others) > 0 {
		var commits []string
		for _, task := range others {
			if task.Commit != "" {
				commits = append(commits, task.Commit)
			}
		}
		rows = append(rows, []string{"(none)", "-", taskList(others), commitList(commits)})
	}
	if len(rows) > 1 {
		for _, line := range table(rows) {
			s.fit(line)
		}
	}
	s.Blockers("Missing:", gate.Missing, flags)
}

func taskList(tasks []*planning.TaskStatus) string {
	names := make([]string, len(tasks))
	for i, task := range tasks {
		switch names[i] = task.ID; {
		case task.Attested:
			names[i] += parenthesis("attested")
		case task.State != planning.Verified:
			names[i] += parenthesis(string(task.State))
		}
	}
	return cmp.Or(planning.List(names), "-")
}

func commitList(commits []string) string {
	shortened := make([]string, len(commits))
	for i, commit := range commits {
		shortened[i] = short(commit)
	}
	return cmp.Or(planning.List(shortened), "-")
}

func parenthesis(words string) string {
	if words == "" {
		return ""
	}
	return " (" + words + ")"
}
