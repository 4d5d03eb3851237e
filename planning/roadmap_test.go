package planning

import (
	"strings"
	"testing"
)

func TestRoadmaps(t *testing.T) {
	for source, want := range map[string]string{
		"## Milestone v1 — Shop\n### Phase P1 — Cart\nOutcome: x\n- REQ-1: a\n  cart\n  verify: true": "v1/P1 Cart [REQ-1 a cart]",
		"# Phase 3.2: a\n# Phase 3.2.1 - b\n# Phase 3.10 – c":                                         "/3.2 a; /3.2.1 b; /3.10 c",
		"<details>\n<summary>Phase P1 — a</summary>\n- R1: b\n</details>":                             "/P1 a [R1 b]",
		"## ✅ Phase P-X (a)\n### Requirements\n- [x] **AUTH-02**: b\n* **REQ-3** c\n1. REQ-4 — d":     "/P-X (a) [AUTH-02 b] [REQ-3 c] [REQ-4 d]",
		"## Phase 1：车\r\n- REQ-A：b\r\nwraps\r\nNote: c":                                               "/1 车 [REQ-A b wraps]",
		"## Phase 1\n- Note: a\n- e2e tests pass\n- 2026-01-01: b\n- c\n  - REQ-1: nested":            "/1 ",
		"- P1: overview\n## Phase P1\n- R1: a\n## Phase Dependencies\n- R1: again":                    "/P1  [R1 a]",
	} {
		plan := assess(t, "", source, nil)
		var got []string
		for _, phase := range plan.Phases {
			text := phase.Milestone + "/" + phase.ID + " " + phase.Title
			for _, requirement := range phase.Requirements {
				text += " [" + requirement.ID + " " + requirement.Text + "]"
			}
			got = append(got, text)
		}
		equal(t, source, want, strings.Join(got, "; "))
		equal(t, source, nil, plan.Problems)
	}
}

func TestRoadmapProblems(t *testing.T) {
	for source, want := range map[string]string{
		"# Roadmap\n- REQ-1: a":                   "2: requirement REQ-1 is outside any phase",
		"## Phase 1\n## Stage 2\n- **AUTH-1** a":  "3: requirement AUTH-1 is outside any phase",
		"## Phase ../../x1 — a":                   `1: "../../x1" cannot be a phase's ID`,
		"## Phase 1\n## Phase 1":                  "2: phase 1 is already defined on line 1",
		"## Phase 1\n- R1: a\n- R1: b":            "3: R1 is already defined on line 2",
		"## Phase 1\n- R1: a\n  verify:":          "3: verify has no command",
		"## Phase 1\n<!--\n## Phase 2":            "2: this comment is never closed, and hides the rest of the file",
		"# Roadmap\n- build it\n- then ship it\n": "1: warning: the roadmap has no phase, so it gates nothing",
	} {
		equal(t, source, ".kelix/roadmap.md:"+want, assess(t, "", source, nil).Problems[0].String())
	}
}
