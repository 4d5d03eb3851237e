package terminal

import (
	"fmt"

	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/planning"
)

// NeedsYou heads the things that only the owner can clear.
const NeedsYou = "Needs you:"

// Summary prints what a run landed, what needs the owner, and what to type
// next. The flags are those that aim a command at the run's branch.
func (s *Screen) Summary(summary loop.Summary, flags string) {
	var landed, closed []string
	for _, task := range summary.Landed {
		landed = append(landed, task.Task)
	}
	for _, phase := range summary.Closed {
		closed = append(closed, phase.Phase)
	}
	if len(landed) > 0 {
		lead := fmt.Sprintf("Landed %s on %s:", count(len(landed), "task"), summary.Branch)
		if summary.HasForge {
			lead = fmt.Sprintf("Finished %s for %s:", count(len(landed), "task"), summary.Branch)
		}
		s.Say("%s %s", s.good.Render(lead), planning.List(landed))
		s.landedGrades(summary.Landed)
	}
	if len(closed) > 0 {
		s.Say("%s %s", s.good.Render("Closed "+count(len(closed), "phase")+":"), planning.List(closed))
	}
	if len(closed) > 0 && summary.Branch != summary.Base {
		s.Say("To ask for a merge: %s", s.bold.Render("kelix pr --create"+flags))
	}
	if used := usage(summary.Spent.Tokens, summary.Spent.Cost()); summary.Spent.Tokens > 0 {
		s.Say("Used %s in %s.", used, count(summary.Spent.Calls, "agent call"))
	}
	for _, command := range summary.Flaky {
		s.Say("%s %s", s.warn.Render("Note:"), flakyWarning(command))
	}
	if len(summary.Planned) > 0 {
		s.Say("Planned %s: %s", count(len(summary.Planned), "task"), planning.List(summary.Planned))
	}
	if summary.Proposed > 0 && summary.Ending != loop.Cut {
		s.Say("%s proposed; see kelix approve --list%s.", count(summary.Proposed, "task"), flags)
	}
	for _, line := range requestLines(summary.Requests, fewRequests) {
		s.Say("%s", line)
	}
	s.Blockers(NeedsYou, summary.Blockers, flags)
	switch summary.Ending {
	case loop.Stopped:
		s.Say("Stopped, as %s asks.", planning.Path(planning.StopFile))
		s.suggestNext("kelix resume")
	case loop.CapReached:
		s.Say("Reached the cap on iterations, with %s left.", count(summary.Left, "task"))
		s.suggestNext("kelix loop" + flags)
	case loop.BudgetSpent:
		s.Say("The run's budget is spent ([budget] per_run_usd), with %s left.", count(summary.Left, "task"))
		s.suggestNext("kelix loop" + flags)
	case loop.OutOfTime:
		s.Say("The run's time is up (--max-duration), with %s left.", count(summary.Left, "task"))
		s.suggestNext("kelix loop" + flags)
	case loop.NeedsOwner:
		s.suggestNext(nextCommand(summary.Blockers, "kelix loop") + flags)
	case loop.Elsewhere:
		s.otherClonesClaims(summary.Elsewhere)
	case loop.Finished:
		s.finished(summary, flags)
	case loop.Cut:
	}
}

// landedGrades names the tasks that are proved, and says why the first of the others are not.
func (s *Screen) landedGrades(landed []event.Landed) {
	const mostReasons = 5
	var proved, checked []string
	for _, task := range landed {
		switch planning.Grade(task.Grade) {
		case planning.Proved:
			proved = append(proved, task.Task)
		case planning.Checked:
			checked = append(checked, task.Task+" is only "+s.graded(task.Proof))
		default:
		}
	}
	if len(proved) > 0 {
		s.Say("  %s by tests: %s", s.state(string(planning.Proved)), planning.List(proved))
	}
	for _, line := range checked[:min(mostReasons, len(checked))] {
		s.Say("  %s", line)
	}
	if rest := len(checked) - mostReasons; rest > 0 {
		s.Say("  and %d more that are only checked", rest)
	}
}

func (s *Screen) finished(summary loop.Summary, flags string) {
	if summary.Quick != "" {
		s.suggestNext("kelix status" + flags)
		return
	}
	if len(summary.Requests) > 0 && len(summary.Blockers) == 0 {
		s.Say("Nothing more can run until a request is reviewed or merged.")
		return
	}
	if summary.Left > 0 || len(summary.Blockers) > 0 {
		s.Say("The phase is closed, and the plan goes on.")
		s.suggestNext("kelix loop" + flags)
		return
	}
	s.Say("Nothing is left to do.")
	switch {
	case len(summary.Landed) == 0:
		s.suggestNext(addCommand + flags)
	case summary.Branch != summary.Base:
		s.suggestNext(fmt.Sprintf("git diff %s...%s", summary.Base, summary.Branch))
	default:
		s.suggestNext("kelix status" + flags)
	}
}

const addCommand = `kelix add "a task"`

func (s *Screen) suggestNext(command string) { s.Say("Next: %s", s.bold.Render(command)) }

func nextCommand(blockers []planning.Blocker, fallback string) string {
	for _, blocker := range blockers {
		switch {
		case blocker.Kind == planning.IsHeld: // looking comes before approving
			return planning.Command("log", blocker.Task) + " --diff"
		case blocker.Kind == planning.IsQuestion:
			return blocker.Command + ` "your answer"`
		case blocker.Command != "":
			return blocker.Command
		}
	}
	return fallback
}

func flakyWarning(command string) string {
	return "the check `" + safeText(command) + "` is flaky: it failed, and then passed on the same code"
}

// Diagnosis prints what a debugger has found.
func (s *Screen) Diagnosis(found ledger.Diagnosis) {
	s.Say("%s", s.bold.Render("Diagnosis"))
	s.quote("  ", found.Diagnosis)
	s.Say("%s", s.bold.Render("Guidance"))
	s.quote("  ", found.Guidance)
}
