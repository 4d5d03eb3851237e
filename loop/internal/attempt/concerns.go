package attempt

import (
	"slices"
	"strings"

	"kelix/loop/internal/check"
	"kelix/planning"
)

// setConcerns replaces the candidate's concerns of some kinds.
func (a *Attempt) setConcerns(concerns []planning.Concern, kinds ...planning.ConcernKind) {
	others := slices.DeleteFunc(slices.Clone(a.candidate.Concerns), func(c planning.Concern) bool { return slices.Contains(kinds, c.Kind) })
	a.candidate.Concerns = planning.WorstFirst(append(others, concerns...))
}

// noteFlaky reports whether any of the checks is newly found to be flaky.
func (a *Attempt) noteFlaky(ran []*check.Command) bool {
	before := len(a.candidate.Concerns)
	for _, command := range ran {
		if command.Flaky != "" {
			a.setConcerns([]planning.Concern{{Kind: planning.FlakyPass, Text: "a flaky pass: " + command.Flaky + " failed, and then passed on the same code"}})
		}
	}
	return len(a.candidate.Concerns) > before
}

// withoutReviewersWords leaves of each finding only that there is one, and how severe it is.
func withoutReviewersWords(concerns []planning.Concern) []planning.Concern {
	concerns = slices.Clone(concerns)
	for i, concern := range concerns {
		if concern.IsFinding() {
			concerns[i].Text = strings.TrimPrefix(concern.Severity()+": a commit hook refused its words, which kelix log reviewer has", ": ")
		}
	}
	return planning.WorstFirst(concerns)
}
