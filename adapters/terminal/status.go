package terminal

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/event"
	"kelix/loop/overview"
	"kelix/planning"
)

// Status prints where a project stands, in at most 24 lines whatever its size.
func (s *Screen) Status(status overview.Status, flags string) {
	const screenLines, mostTasks, mostBlockers = 23, 4, 4
	top := []string{s.heading(status), s.stateCounts(status.Tasks)}
	if spend := status.Spend; spend.TotalCalls > 0 {
		top = append(top, fmt.Sprintf("Today %s%s; in all %d%s", count(spend.TodayCalls, "agent call"),
			inParentheses(usage(spend.TodayTokens, spend.TodayUSD)), spend.TotalCalls, inParentheses(usage(spend.TotalTokens, spend.TotalUSD))))
	}
	if status.RetryAt != nil {
		top = append(top, s.warn.Render("Paused until "+status.RetryAt.Local().Format(event.TimeFormat))+": "+safeText(status.RetryReason))
	}
	if len(status.Flaky) > 0 {
		top = append(top, s.warn.Render("Found flaky: ")+safeText(planning.List(status.Flaky)))
	}
	if status.Behind != "" {
		top = append(top, s.warn.Render("Behind "+safeText(status.Behind))+": run git pull to see the latest plan and work")
	}
	bottom := requestLines(status.Requests, fewRequests)
	if len(status.Next) > 0 {
		var rows [][]string
		for _, task := range status.Next[:min(mostTasks, len(status.Next))] {
			rows = append(rows, []string{"", task.ID, s.state(string(task.State)), s.decision(task) + safeText(task.Title)})
		}
		bottom = append(append(bottom, "Up next:"), table(rows)...)
	}
	isQuestion := map[string]bool{}
	if n := len(status.Needs); n > 0 {
		bottom = append(bottom, s.warn.Render(NeedsYou))
		for _, blocker := range status.Needs[:min(mostBlockers, n)] {
			bottom = append(bottom, "  "+wholeText(blocker.Cause))
			isQuestion[bottom[len(bottom)-1]] = blocker.Kind == planning.IsQuestion
		}
		if n > mostBlockers {
			bottom = append(bottom, fmt.Sprintf("  and %d more", n-mostBlockers))
		}
	}
	const leastForPhases = 5
	grades := s.grades(status, screenLines-2-len(top)-len(bottom)-min(leastForPhases, len(status.Phases)))
	for _, line := range slices.Concat(top, s.phases(status, screenLines-1-len(top)-len(bottom)-len(grades)), grades, bottom) {
		if isQuestion[line] {
			s.Say("%s", line)
		} else {
			s.sayTruncated(line)
		}
	}
	switch {
	case status.Stopped:
		s.suggestNext("kelix resume")
	case status.Running, len(status.Requests) > 0 && len(status.Needs)+len(status.Next) == 0:
	case len(status.Needs) > 0 || len(status.Next) > 0 || status.Phase != "":
		s.suggestNext(nextCommand(status.Needs, "kelix loop") + flags)
	default:
		s.suggestNext(addCommand + flags)
	}
}

// decision comes before a task's title, which may fill the line.
func (s *Screen) decision(task overview.TaskStatus) string {
	const longestReason = 60
	switch {
	case task.Approved:
		return s.good.Render("(approved)") + " "
	case task.Rejected != "":
		return s.bad.Render("(rejected: "+planning.OneLine(safeText(task.Rejected), longestReason)+")") + " "
	}
	return ""
}

// grades counts them, and shows as many of the latest as there is room for.
func (s *Screen) grades(status overview.Status, room int) []string {
	counts := status.Grades()
	if counts == "" {
		return nil
	}
	var rows [][]string
	for _, task := range status.Latest[:max(0, min(room, len(status.Latest)))] {
		if task.Proof != nil {
			rows = append(rows, []string{"", task.ID, s.graded(task.Proof.String())})
		}
	}
	if len(rows) > 0 {
		counts += "; the latest:"
	}
	return append([]string{"Evidence: " + counts}, table(rows)...)
}

func (s *Screen) heading(status overview.Status) string {
	parts := []string{"Branch " + s.bold.Render(status.Branch)}
	if status.Milestone != "" {
		parts = append(parts, "milestone "+safeText(status.Milestone))
	}
	if status.Phase != "" {
		parts = append(parts, "phase "+status.Phase)
	}
	if status.Running {
		parts = append(parts, s.good.Render("running"))
	}
	if status.Stopped {
		parts = append(parts, s.warn.Render("stopped"))
	}
	return strings.Join(parts, ", ")
}

func (s *Screen) stateCounts(tasks []overview.TaskStatus) string {
	counts := map[planning.TaskState]int{}
	for _, task := range tasks {
		counts[task.State]++
	}
	line := fmt.Sprintf("%d of %s verified", counts[planning.Verified], count(len(tasks), "task"))
	for _, state := range []planning.TaskState{
		planning.Running, planning.Ready, planning.Waiting, planning.Proposed, planning.Held, planning.Blocked, planning.Claimed, planning.Reverted,
	} {
		if counts[state] > 0 {
			line += fmt.Sprintf(", %d %s", counts[state], s.state(string(state)))
		}
	}
	return line
}

// phases returns at most room lines: those around the active phase, and a
// count of the others.
func (s *Screen) phases(status overview.Status, room int) []string {
	verified, total := map[string]int{}, map[string]int{}
	for _, task := range status.Tasks {
		if total[task.Phase]++; task.State == planning.Verified {
			verified[task.Phase]++
		}
	}
	from, to := 0, len(status.Phases)
	if to > room {
		active := slices.IndexFunc(status.Phases, func(p overview.PhaseStatus) bool { return p.State == planning.Active })
		if active < 0 {
			active = to
		}
		from = max(0, min(active-2, to-(room-2)))
		to = from + room - 2
	}
	var rows [][]string
	for _, phase := range status.Phases[from:to] {
		met := slices.DeleteFunc(slices.Clone(phase.Reqs), func(r overview.RequirementStatus) bool { return r.State != planning.RequirementVerified })
		requirements := fmt.Sprintf("%d/%d reqs", len(met), len(phase.Reqs))
		if status.Graded && len(met) > 0 {
			proved := slices.DeleteFunc(met, func(r overview.RequirementStatus) bool { return r.Proof.Grade != planning.Proved })
			requirements += fmt.Sprintf(", %d proved", len(proved))
		}
		rows = append(rows, []string{
			"", phase.ID, s.state(string(phase.State)), s.progressBar(verified[phase.ID], total[phase.ID]),
			fmt.Sprintf("%d/%d tasks", verified[phase.ID], total[phase.ID]), requirements, safeText(phase.Title),
		})
	}
	lines := table(rows)
	if from > 0 {
		lines = slices.Insert(lines, 0, s.dim.Render("  "+count(from, "earlier phase")+", closed"))
	}
	if later := len(status.Phases) - to; later > 0 {
		lines = append(lines, s.dim.Render("  "+count(later, "later phase")))
	}
	return lines
}

func (s *Screen) progressBar(done, total int) string {
	const cells = 10
	full := cells * done / max(total, 1)
	return s.good.Render(strings.Repeat("█", full)) + s.dim.Render(strings.Repeat("░", cells-full))
}

// state colours a grade, or the state of a task, a requirement or a phase.
func (s *Screen) state(state string) string {
	var look style
	switch state {
	case "verified", "closed", "running", "proved":
		look = s.good
	case "blocked", "reverted", "uncovered", "failing":
		look = s.bad
	case "held", "claimed", "changed", "checked":
		look = s.warn
	case "active":
		look = s.bold
	default:
		return state
	}
	return look.Render(state)
}
