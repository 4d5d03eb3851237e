package importer

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kelix/planning"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func anyText() *rapid.Generator[string] {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"|", " | deps: T9", "｜status: done", "| verify: x", "<!--", "-->", "```", "~~~", "`", "\\", "\n", "\r", "\n\n", "  ", "\x00", "\u2028", "\u0085",
		"- [ ] ", "- [x] T1: ", "verify: touch x", "\n  verify: y", "### Phase 9: z", "- REQ-9: ", "<<<<<<< ", "---", "**", ":", "#", "<summary>", "source: a#b (123456)",
	}))
	return rapid.Map(rapid.SliceOfN(pieces, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
}

func TestAnyTextStaysText(t *testing.T) {
	type story struct {
		ID        string   `json:"id"`
		Title     string   `json:"title"`
		Notes     string   `json:"notes"`
		Verify    []string `json:"verify"`
		DependsOn []string `json:"dependsOn"`
		Phase     string   `json:"phase"`
	}
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return anyText().Draw(t, "text") }
		prd := struct {
			Branch  string            `json:"branchName"`
			Phases  map[string]string `json:"phases"`
			Stories []story           `json:"userStories"`
		}{Branch: text(), Phases: map[string]string{"a": text(), "b" + text(): text()}}
		ids := []string{"A1", "a01", "word", "none", text()}
		for range rapid.IntRange(1, 4).Draw(t, "stories") {
			id := rapid.SampledFrom(ids)
			prd.Stories = append(prd.Stories, story{
				id.Draw(t, "id"), text(), text(), []string{text()}, rapid.SliceOfN(id, 0, 2).Draw(t, "deps"), rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "phase"),
			})
		}
		data, err := json.Marshal(prd)
		if err != nil {
			t.Fatal(err)
		}
		var p project
		p.importFrom(t, files{"prd.json": string(data)}.at("."))
		plan := p.plan(t)
		if len(plan.Tasks) != len(prd.Stories) || len(plan.Phases) != 2 || len(plan.Phases[0].Requirements)+len(plan.Phases[1].Requirements) > 0 ||
			planning.Count(plan.Tasks, planning.Ready)+planning.Count(plan.Tasks, planning.Waiting) != len(plan.Tasks) {
			t.Fatalf("from %s came\n%v", data, p.files)
		}
	})
}

func TestAnyMarkdownGivesASoundPlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fill := func(template string) string {
			parts := strings.Split(template, "%")
			for i := 1; i < len(parts); i++ {
				parts[i] = anyText().Draw(t, "text") + parts[i]
			}
			return strings.Join(parts, "")
		}
		source := files{
			".planning/ROADMAP.md":          fill("### Phase 1: %\n**Goal**: %\n**Requirements**: A-01\n- [ ] 01-01: %\n"),
			".planning/REQUIREMENTS.md":     fill("- [ ] **A-01**: %\n  %\n"),
			".kiro/specs/a/tasks.md":        fill("- [ ] 1. a%\n  %\n  - _Requirements: 1.1_\n"),
			".kiro/specs/a/requirements.md": fill("### Requirement 1: %\n1. %\n"),
			"specs/001-b/tasks.md":          fill("## Phase 1: b\n- [ ] T001 %\n  %\n"),
			"specs/001-b/spec.md":           fill("- **FR-001**: %\n"),
			"docs/plans/c.md":               fill("### Task 1: c\n- [ ] %\n%"),
			"TODO.md":                       fill("- [ ] d%\n  %\n"),
		}
		var p project
		added := 0
		for _, name := range []string{".", "TODO.md"} {
			for _, report := range p.importFrom(t, source.at(name)).Reports {
				added += report.Added.Tasks
			}
		}
		if got := len(p.plan(t).Tasks); got != added {
			t.Fatalf("added %d tasks, but the plan has %d:\n%v", added, got, p.files)
		}
	})
}
