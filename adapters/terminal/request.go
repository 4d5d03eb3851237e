package terminal

import (
	"strings"

	"kelix/loop"
	"kelix/loop/prompt"
	"kelix/planning"
)

// Judgement prints whether a request passes and why, then its proof, then the gate.
func (s *Screen) Judgement(j loop.Judgement) {
	if j.Passed {
		s.Say("%s %s, and it reopens no phase.", s.good.Render("The request passes:"), sourceVerdict(j))
	} else {
		s.Say("%s", s.bad.Render("The request fails."))
	}
	if len(j.Unexcused) > 0 {
		s.Say("This source is neither proved nor excused: %s", safeText(planning.List(j.Unexcused)))
		s.hint("", `add a test that needs it, or say why it has none: git commit --allow-empty -m "Excuse the change" -m "`+planning.ExcuseTrailer+` REASON"`)
	}
	for _, reopened := range j.Reopened {
		s.Say("It reopens the closed phase %s: %s", safeText(reopened.Phase), safeText(reopened.Cause))
		s.quote("  ", prompt.Excerpt(reopened.Output, longestOutput))
	}
	if len(j.Reopened) > 0 {
		s.hint("", "mend that, put new work into an open phase, or close the phase again on the request's branch with kelix loop")
	}
	for _, excuse := range j.Excuses {
		s.Say("Excused by %s: %s", safeText(strings.TrimSpace(excuse.Task+" "+shortHash(excuse.Commit))), safeText(excuse.Reason))
	}
	for _, note := range j.Notes {
		s.Say("%s", safeText(note))
	}
	if j.HasSource || j.Advice != "" || len(j.Evidence.Tests)+len(j.Evidence.ChangedTests) > 0 {
		s.Say("")
		s.Proven(loop.Proven{Proof: j.Evidence, Advice: j.Advice})
	}
	if j.Gate != nil {
		s.Say("")
		s.Gate(*j.Gate, "")
	}
}

func sourceVerdict(j loop.Judgement) string {
	switch {
	case !j.HasSource:
		return "it changes no source"
	case j.Evidence.Grade == planning.Proved:
		return "its source is proved"
	default:
		return "its source is excused"
	}
}
