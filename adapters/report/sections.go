package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"kelix/loop/event"
	"kelix/loop/overview"
	"kelix/planning"
)

// Of lays out a report. The flags aim its commands at the right branch.
func Of(r overview.Report, flags string) Page {
	page := Page{Title: "kelix report for " + r.Branch, Subtitle: fmt.Sprintf("%s to %s", timeText(r.Since), r.Until.Local().Format(event.TimeFormat))}
	if r.Running {
		page.Subtitle += "; a run is at work"
	}
	if r.Shallow {
		page.Subtitle += "; " + overview.ShallowNotice
	}
	var landed []overview.Evidence
	for _, task := range r.Landed {
		landed = append(landed, task.Evidence)
	}
	page.Sections = []Section{
		needsSection(r.Needs, flags), requestsSection(r), landedSection(r.Landed), doubtsSection(landed), failedSection(r), gatesSection(r.Gates), costSection(r.Spend), traceSection(r.Trace, r.Graded),
	}
	if !r.Graded {
		return page.withoutEvidence()
	}
	return page
}

func needsSection(blockers []planning.Blocker, flags string) Section {
	s := Section{Title: "Needs you", Empty: "Nothing.", Head: []string{"What", "Run"}, Urgent: len(blockers) > 0}
	for _, need := range blockers {
		what, run := text("%s", need.Cause), code(need.Command+flags)
		switch need.Kind {
		case planning.IsQuestion:
			run = code(need.Command + ` "your answer"` + flags)
		case planning.IsHeld:
			run = code(planning.Command("log", need.Task)+" --diff"+flags, need.Command+flags)
		case planning.IsFault, planning.IsOverlap:
			what = text("%s (%s)", need.Cause, cmp.Or(need.Hint, "see the run's output"))
		default:
		}
		// What one command resolves is one thing to do.
		if i := slices.IndexFunc(s.Rows, func(row []Cell) bool { return slices.Equal(row[1].Code, run.Code) }); i >= 0 {
			s.Rows[i][0].Text += "; " + what.Text
		} else {
			s.Rows = append(s.Rows, []Cell{what, run})
		}
	}
	return s
}

func requestsSection(r overview.Report) Section {
	s := Section{Title: "Waiting on the forge", Head: []string{"Task", "Request"}}
	for _, request := range r.Requests {
		s.Rows = append(s.Rows, []Cell{text("%s", cmp.Or(request.Task, "the plan")), text("%s", cmp.Or(request.URL, "still to be offered"))})
	}
	return s
}

func landedSection(tasks []overview.Landed) Section {
	s := Section{Title: "Landed", Empty: "Nothing.", Head: []string{"Task", "Commit", "When", "Review", "Agents", "Title", evidenceHead}}
	byAgents := slices.DeleteFunc(slices.Clone(tasks), func(task overview.Landed) bool { return task.Attested })
	for _, task := range append(byAgents, slices.DeleteFunc(slices.Clone(tasks), func(task overview.Landed) bool { return !task.Attested })...) {
		s.Rows = append(s.Rows, []Cell{
			text("%s", task.Task), commits(task.Commit), text("%s", timeText(task.Time)), reviewCell(task.Evidence), text("%s", effortText(task.Spend)), text("%s", task.Title),
			proofCell(task.Proof),
		})
	}
	return s
}

func reviewCell(e overview.Evidence) Cell {
	if e.Attested {
		return text("attested")
	}
	return text("%s", e.Review)
}

// failedSection has a row for each task, with its last failure; those still open come first.
func failedSection(r overview.Report) Section {
	s := Section{Title: "Failed", Empty: "Nothing.", Head: []string{"Task", "Times", "Now", "Why, the last time"}}
	times := map[string]int{}
	var last []overview.Setback
	for _, failure := range slices.Backward(r.Failed) {
		if times[failure.Task]++; times[failure.Task] == 1 {
			last = append(last, failure)
		}
	}
	for _, finished := range []bool{false, true} {
		for _, failure := range last {
			if failure.State.Finished() == finished {
				s.Rows = append(s.Rows, []Cell{text("%s", failure.Task), text("%d", times[failure.Task]), state(cmp.Or(failure.State, "gone")), text("%s", failure.Reason)})
			}
		}
	}
	for _, command := range r.Flaky {
		s.Rows = append(s.Rows, []Cell{{}, {}, state("flaky"), {Text: "failed, then passed on the same code:", Code: code(command).Code}})
	}
	return s
}

func gatesSection(all []overview.GateReport) Section {
	s := Section{Title: "Gates", Head: []string{"Phase", "State", "Commit", "Title", "Notes"}}
	for _, gate := range all {
		var note Cell
		if gate.State != planning.Pending && len(gate.Missing) > 0 {
			note = text("%s", strings.Join(gate.Missing, "; "))
		} else if gate.ClosedAt != nil {
			note = text("closed %s", timeText(*gate.ClosedAt))
		}
		s.Rows = append(s.Rows, []Cell{text("%s", gate.Phase), state(gate.State), commits(gate.Commit), text("%s", gate.Title), note})
	}
	return s
}

func costSection(e overview.Effort) Section {
	s := Section{Title: "Cost and time", Empty: "No agent ran for this branch in this clone."}
	if e.Calls > 0 {
		s.Empty = fmt.Sprintf("Agent calls: %d. Their time: %s. Tokens: %s. Cost: %s.", e.Calls, durationText(e.Seconds), ifReported(e.Tokens > 0, strconv.Itoa(e.Tokens)), ifReported(e.CostUSD != nil, dollars(e.CostUSD)))
	}
	return s
}

func ifReported(is bool, figure string) string {
	if !is {
		return "not reported"
	}
	return figure
}

func effortText(e overview.Effort) string {
	if e.Calls == 0 {
		return ""
	}
	return strings.TrimSpace(durationText(e.Seconds) + " " + dollars(e.CostUSD))
}

func durationText(seconds float64) string {
	return (time.Duration(math.Round(seconds)) * time.Second).String()
}

func dollars(usd *float64) string {
	if usd == nil {
		return ""
	}
	return fmt.Sprintf("$%.2f", *usd)
}

// TraceTitle heads the section that is too long for one screen.
const TraceTitle = "Requirements and their evidence"

func traceSection(all []overview.Traced, isGraded bool) Section {
	s := Section{Title: TraceTitle, Head: []string{"Requirement", "State", "Task", "Commits", "Checks passed", "Review", evidenceHead}}
	for _, traced := range all {
		first := []Cell{text("%s: %s", traced.Requirement, traced.Text), state(traced.State)}
		if isGraded && traced.Proof.Grade != "" {
			first[1] = Cell{Text: fmt.Sprintf("%s, %s", traced.State, traced.Proof.Grade), Grade: traced.Proof.Grade}
		}
		for _, task := range traced.Tasks {
			s.Rows, first = append(s.Rows, append(first, evidenceCells(task)...)), []Cell{{}, {}}
		}
		if len(traced.Tasks) == 0 {
			s.Rows = append(s.Rows, append(first, text("none"), Cell{}, Cell{}, Cell{}, Cell{}))
		} else if own := ownProof(traced); len(traced.Checks) > 0 || own != nil {
			s.Rows = append(s.Rows, append(first, text("at the gate of %s", traced.Phase), Cell{}, code(traced.Checks...), Cell{}, proofCell(own)))
		}
	}
	return s
}

func evidenceCells(e overview.Evidence) []Cell {
	task, checks, hashes := text("%s: %s", e.Task, e.Title), code(e.Checks...), e.Commits
	switch {
	case e.State != planning.Verified:
		task = text("%s (%s): %s", e.Task, e.State, e.Title)
	case e.Attested:
		hashes = []string{e.Commit}
	case len(e.Checks) == 0:
		checks = text("not in this clone's journal")
	}
	return []Cell{task, commits(hashes...), checks, reviewCell(e), proofCell(e.Proof)}
}
