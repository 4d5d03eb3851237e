package report

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/overview"
	"kelix/planning"
)

// The titles of the ranking's sections. Each row starts with its task. The first two go on
// with the reasons, and the first then with what to do.
const (
	NeedsTitle  = "Needs you"
	ToReadTitle = "Landed, and to be read, worst first"
	CleanTitle  = "Landed, proved and clean"
	// PlainTitle stands for the last where some of its work is not proved, as when proof is off.
	PlainTitle = "Landed, with no other reason for a look"
)

func needsSection(entries []overview.Entry, flags string) Section {
	s := Section{Title: NeedsTitle, Empty: "Nothing.", Head: []string{"Task", "What", "Do", "Diffs"}, Urgent: len(entries) > 0}
	for _, e := range entries {
		do := Cell{URL: e.URL}
		for _, command := range e.Commands {
			do.Code = append(do.Code, code(command+flags).Code...)
		}
		s.Rows = append(s.Rows, []Cell{text("%s", e.Name()), list(e.Reasons), do, commits(append(slices.Clone(e.Commits), e.Change)...)})
	}
	return s
}

// ownersNote names what needs the owner in one line.
func ownersNote(entries []overview.Entry) string {
	var tasks []string
	for _, e := range entries {
		if e.Task != "" {
			tasks = append(tasks, e.Task)
		}
	}
	switch others := len(entries) - len(tasks); {
	case len(entries) == 0:
		return ""
	case len(tasks) == 0:
		return fmt.Sprintf("Waiting for you: the %d at the top.", others)
	case others > 0:
		return fmt.Sprintf("Waiting for you: %s, and %d more at the top.", taskList(tasks), others)
	}
	return "Waiting for you: " + taskList(tasks) + "."
}

// taskList has room for a night's work, which planning.List has not.
func taskList(tasks []string) string {
	const most = 15
	if len(tasks) <= most {
		return strings.Join(tasks, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(tasks[:most], ", "), len(tasks)-most)
}

func toReadSection(r overview.Report, flags string) Section {
	s := Section{Title: ToReadTitle, Head: []string{"Task", "Why", evidenceHead, "Commits", "Review", "When"}}
	landings := landingsOf(r)
	var tasks []string
	for _, e := range r.ToRead() {
		tasks = append(tasks, e.Task)
		evidence := Cell{Text: string(planning.Checked), Grade: planning.Checked} // whose reason is among the others
		if e.Proof == nil || e.Proof.Grade != planning.Checked {
			evidence = proofCell(e.Proof)
		}
		s.Rows = append(s.Rows, append([]Cell{text("%s", e.Name()), list(e.Reasons), evidence}, landingCells(e, landings[e.Task])...))
	}
	if len(tasks) > 0 {
		s.Note = "Read " + taskList(tasks) + ". Start with: " + r.ToRead()[0].Commands[0] + flags
	}
	return s
}

func cleanSection(r overview.Report) Section {
	s := Section{Title: CleanTitle, Head: []string{"Task", evidenceHead, "Commits", "Review", "When"}}
	if len(r.Landed) == 0 {
		return Section{Title: "Landed", Empty: "Nothing."}
	}
	landings := landingsOf(r)
	for _, e := range r.Clean {
		if e.Proof == nil || e.Proof.Grade != planning.Proved {
			s.Title = PlainTitle
		}
		s.Rows = append(s.Rows, append([]Cell{text("%s", e.Name()), proofCell(e.Proof)}, landingCells(e, landings[e.Task])...))
	}
	if !r.Graded {
		s.Note = "Proof is off, so all that is known of this work is that the checks passed."
	}
	return s
}

func landingsOf(r overview.Report) map[string]overview.Landed {
	landings := map[string]overview.Landed{}
	for _, landed := range r.Landed {
		landings[landed.Task] = landed
	}
	return landings
}

// landingCells are its commits, its review and its time. A task that only got a finding in the span has no landing.
func landingCells(e overview.Entry, landed overview.Landed) []Cell {
	when := "earlier"
	if landed.Task != "" {
		when = strings.TrimSuffix(timeText(landed.Time)+", "+effortText(landed.Spend), ", ")
	}
	if landed.Attested {
		e.Commits = []string{landed.Commit}
	}
	return []Cell{commits(e.Commits...), reviewCell(landed.Evidence), text("%s", when)}
}

func scheduleSection(schedule overview.Schedule) Section {
	s := Section{Title: "Schedule", Urgent: schedule.IsOverdue}
	if schedule.Text != "" {
		s.Empty = strings.ToUpper(schedule.Text[:1]) + schedule.Text[1:] + "."
	}
	return s
}

// concernsSection has each task once, worst first, and leaves to other sections what the proof says.
func concernsSection(tasks []overview.Evidence) Section {
	s := Section{Title: "Findings, and other reasons for a look", Head: []string{"Task", "Why"}}
	var concerned []overview.Evidence
	for _, task := range tasks {
		task.Concerns = slices.DeleteFunc(slices.Clone(task.Concerns), planning.Concern.IsOfProof)
		if len(task.Concerns) > 0 && !slices.ContainsFunc(concerned, func(other overview.Evidence) bool { return other.Task == task.Task }) {
			concerned = append(concerned, task)
		}
	}
	slices.SortStableFunc(concerned, func(a, b overview.Evidence) int { return planning.CompareRisk(a.Concerns, b.Concerns) })
	for _, task := range concerned {
		s.Rows = append(s.Rows, []Cell{text("%s", task.Task), list(planning.Reasons(task.Concerns))})
	}
	return s
}
