package planning

import (
	"fmt"
	"strings"
	"testing"
)

func TestGate(t *testing.T) {
	const (
		roadmap = "## Phase P1\n- R1: it works\n"
		one     = "- [ ] T1: a | phase: P1 | req: R1\n"
		another = "- [ ] T2: b | phase: P1 | req: R1"
	)
	plan := assess(t, one+another, roadmap, nil)
	t1, t2, closing := commitMessage(plan, "T1"), commitMessage(plan, "T2"), PhaseTrailer(plan.Phases[0].Phase)
	for name, c := range map[string]struct {
		backlog, roadmap string
		history          []string
		want             string // the requirement, whether the phase is complete, the phase
	}{
		"no task":                 {"", roadmap, nil, "uncovered false active"},
		"a shared requirement":    {one + another, roadmap, []string{t1}, "open false active"},
		"only proposed":           {another + " | status: proposed", roadmap, nil, "open false active"},
		"also proposed":           {one + another + " | status: proposed", roadmap, []string{t1, closing}, "verified true closed"},
		"claimed":                 {one + strings.Replace(another, "[ ]", "[x]", 1), roadmap, []string{t1, closing}, "claimed false active"},
		"claimed, citing nothing": {one + "- [x] T2: b | phase: P1", roadmap, []string{t1, closing}, "verified false active"},
		"before the checks":       {one, roadmap, []string{t1}, "verified true active"},
		"reworded":                {one, roadmap + "  well", []string{t1, closing}, "changed false active"},
		"restyled":                {one, "## Phase P1\n- R1: It  works.", []string{t1, closing}, "verified true closed"},
		"a new check":             {one, roadmap + "  verify: make", []string{t1, closing}, "verified true active"},
		"work since closing":      {one + another, roadmap, []string{t1, closing, t2}, "verified true active"},
		"squashed":                {one + another, roadmap, []string{closing + "\n" + t2 + t1}, "verified true closed"},
	} {
		phase := assess(t, c.backlog, c.roadmap, history(c.history...)).Phases[0]
		equal(t, name, c.want, fmt.Sprintf("%s %t %s", phase.Coverage[0].State, phase.Complete, phase.State))
	}
}

func TestStateIsBounded(t *testing.T) {
	state := State{Phase: "P1", Done: 1, Total: 2, Blockers: make([]Blocker, 12)}
	for i := range state.Blockers {
		state.Blockers[i].Cause = "line\n" + strings.Repeat("é", 500)
	}
	text := state.String()
	equal(t, "start", "# Kelix state\n\n- milestone:\n- phase: P1\n", text[:40])
	equal(t, "sub-bullets", 11, strings.Count(text, "\n  - "))
	equal(t, "end", true, strings.HasSuffix(text, "é…\n  - and 2 more\n") && len(text) < 1400)

	state.Total++
	equal(t, "a count is no news", false, state.Outdates(text))
	state.Phase = "P2"
	equal(t, "a phase is", true, state.Outdates(text))
}
