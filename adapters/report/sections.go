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
	if len(r.Attention)+len(r.Clean) > 0 {
		page.Subtitle += fmt.Sprintf("; %d for you to settle, %d to read, %d with no reason for a look", len(r.NeedsOwner()), len(r.ToRead()), len(r.Clean))
	}
	if r.Running {
		page.Subtitle += "; a run is at work"
	}
	if r.Shallow {
		page.Subtitle += "; " + overview.ShallowNotice
	}
	page.Waiting = ownersNote(r.NeedsOwner())
	page.Sections = []Section{
		needsSection(r.NeedsOwner(), flags), toReadSection(r, flags), cleanSection(r), costSection(r.Spend), scheduleSection(r.Schedule),
		failedSection(r), gatesSection(r.Gates), traceSection(r.Trace, r.Graded),
	}
	if !r.Graded {
		return page.withoutEvidence()
	}
	return page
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
		if traced.Tried != "" {
			first[1].State, first[1].Text = false, first[1].Text+", tried by the owner"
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
