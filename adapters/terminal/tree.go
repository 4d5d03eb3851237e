package terminal

import (
	"slices"
	"strings"

	"kelix/loop"
	"kelix/loop/research"
	"kelix/planning"
)

// node is a line of a tree, with notes below it.
type node struct {
	line     string
	notes    []string
	children []*node
}

// Tree prints a part of the plan: milestones, phases, requirements and tasks.
// The owner approves what it shows, so no command or field in it is cut.
func (s *Screen) Tree(plan *planning.Plan, part planning.Added) {
	shown := map[*planning.TaskStatus]bool{}
	var roots []*node
	for _, milestone := range plan.Milestones() {
		var phases []*node
		for _, phase := range milestone.Phases {
			if branch := s.phaseNode(phase, part, shown); len(branch.children) > 0 || slices.Contains(part.Phases, phase.ID) {
				phases = append(phases, branch)
			}
		}
		if len(phases) > 0 && milestone.Line > 0 {
			phases = []*node{{line: s.bold.Render("Milestone "+safeText(milestone.ID)) + titleSuffix(safeText(milestone.Title)), children: phases}}
		}
		roots = append(roots, phases...)
	}
	for _, root := range append(roots, s.taskNodes(plan.Tasks, part, shown, false)...) {
		s.Say("%s", root.line)
		s.printChildren(root, "")
	}
}

func (s *Screen) phaseNode(phase *planning.PhaseStatus, part planning.Added, shown map[*planning.TaskStatus]bool) *node {
	branch := &node{line: s.bold.Render("Phase "+phase.ID) + titleSuffix(safeText(phase.Title))}
	for _, requirement := range phase.Coverage {
		tasks := s.taskNodes(requirement.Tasks, part, shown, true)
		if len(tasks) > 0 || slices.Contains(part.Requirements, requirement.ID) {
			branch.children = append(branch.children, &node{requirement.ID + ": " + safeText(requirement.Text), verifyNotes(requirement.Verify), tasks})
		}
	}
	branch.children = append(branch.children, s.taskNodes(phase.Tasks, part, shown, false)...)
	return branch
}

func (s *Screen) taskNodes(tasks []*planning.TaskStatus, part planning.Added, shown map[*planning.TaskStatus]bool, repeat bool) (nodes []*node) {
	for _, task := range tasks {
		switch {
		case !slices.Contains(part.Tasks, task.ID):
		case !shown[task]:
			shown[task] = true
			nodes = append(nodes, &node{line: task.ID + ": " + safeText(task.Title), notes: append(task.Terms(), verifyNotes(task.Verify)...)})
		case repeat:
			nodes = append(nodes, &node{line: task.ID + s.dim.Render(" (above)")})
		}
	}
	return nodes
}

func verifyNotes(commands []string) (notes []string) {
	for _, command := range commands {
		notes = append(notes, strings.Split("verify: "+command, "\n")...)
	}
	return notes
}

func (s *Screen) printChildren(parent *node, margin string) {
	stem := "  "
	if len(parent.children) > 0 {
		stem = "│ "
	}
	for _, note := range parent.notes {
		s.Say("%s%s%s", margin, stem, s.dim.Render(stripControls(note)))
	}
	for i, child := range parent.children {
		fork, further := "├─ ", "│  "
		if i == len(parent.children)-1 {
			fork, further = "└─ ", "   "
		}
		s.Say("%s%s%s", margin, fork, child.line)
		s.printChildren(child, margin+further)
	}
}

// Planned prints what a planner has added.
func (s *Screen) Planned(planned loop.Planned) {
	if len(planned.Tasks)+len(planned.Phases) == 0 {
		s.Say("There is nothing to plan.")
		return
	}
	s.Tree(planned.Plan, planned.Added)
	if planned.Summary != "" {
		s.Say("The planner says: %s", safeText(planned.Summary))
	}
	s.Say("Added %s, %s and %s.", count(len(planned.Phases), "phase"), count(len(planned.Requirements), "requirement"), count(len(planned.Tasks), "proposed task"))
}

// Research prints how far each note can be trusted.
func (s *Screen) Research(notes []research.Note) {
	rows := [][]string{{"FILE", "CONFIDENCE", "VOLATILITY", "EXPIRES"}}
	for _, note := range notes {
		rows = append(rows, []string{safeText(planning.Path(note.File)), safeText(note.Confidence), safeText(note.Volatility), note.Expires})
	}
	for _, line := range table(rows) {
		s.sayTruncated(line)
	}
}
