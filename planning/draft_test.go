package planning

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDraftsThatAreRefused(t *testing.T) {
	const backlog, roadmap = "- [ ] T1: dig | phase: P1 | req: REQ-1\n", "## Milestone v1\n### Phase P1 — Beds\n- REQ-1: dug\n"
	const sound = "- [ ] T2: sow\n  verify: true\n"
	for _, c := range []struct{ backlog, roadmap, want string }{
		{backlog + sound, roadmap, ""},
		{sound + backlog, roadmap + "- REQ-2: sown\n", "REQ-2 has no task"},
		{backlog + "  verify: rm -r .\n" + sound, roadmap, "changed the task"},
		{"<!--\n" + backlog + "-->\n" + sound, roadmap, "changed the task"},
		{backlog + sound, roadmap + "  verify: true\n", "change REQ-1"},
		{backlog + sound, roadmap + "or not\n", "change REQ-1"},
		{backlog + sound, strings.Replace(roadmap, "- REQ", "### Phase P9 — Later\n- REQ", 1), "change REQ-1"},
		{backlog + sound, strings.Replace(roadmap, "### ", "## Milestone v2\n### ", 1), "change phase P1"},
		{backlog + "- [x] T2: sow\n  verify: true\n", roadmap, "is ticked"},
		{backlog + "- [ ] T1: sow\n  verify: true\n", roadmap, "also used"},
		{backlog + "- [ ] T2: sow\n", roadmap, "no way to check"},
		{backlog + "- [ ] T2: improve things\n", roadmap, "too vague"},
		{backlog + "- [ ] T2: sow | phase: P2 | req: REQ-1\n  verify: true\n", roadmap + "### Phase P2\n", "later phase"},
		{backlog + sound, strings.Replace(roadmap, "### ", "### Phase P0\n### ", 1), "would hold up"},
		{backlog, roadmap, "no task was added"},
	} {
		plan := assess(t, backlog, roadmap, nil)
		draft := plan.WithDraft(plan.Texts(), Texts{c.backlog, c.roadmap}, Aim{Goal: true}, strings.Clone)
		if got := fmt.Sprint(draft.Problems); !strings.Contains(got, c.want) || (c.want == "") != (len(draft.Problems) == 0) {
			t.Errorf("%q with %q: got %s, want %q", c.backlog, c.roadmap, got, c.want)
		}
	}
}

func TestAnOldReceiptDoesNotVerifyANewTask(t *testing.T) {
	plan := assess(t, "", "", history(commitMessage(assess(t, "- [ ] T1: dig", "", nil), "T1")))
	draft := plan.WithDraft(Texts{}, Texts{Backlog: "- [ ] T1: dig\n- [ ] T5: sow | deps: t01\n"}, Aim{}, strings.Clone)
	equal(t, "backlog", "- [ ] T6: dig | status: proposed | by: kelix\n- [ ] T5: sow | deps: T6 | status: proposed | by: kelix\n", draft.Backlog)
}

func TestIdeasStayText(t *testing.T) {
	parts := []string{"a", " ", "|", "｜", "`", "\n", "<!--", "allow: x", "status: ready", "verify: x", "- [ ] ", "T9:", "\\"}
	rapid.Check(t, func(t *rapid.T) {
		idea := Idea{"do " + strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "title"), ""), "T1"}
		backlog, _ := assess(t, "- [ ] T1: dig", "", nil).WithIdeas([]Idea{idea})
		plan := assess(t, backlog, "", nil)
		if task := plan.Task("T2"); states(plan) != "ready proposed" || len(plan.Problems)+len(task.Allow)+len(task.Verify) > 0 || task.Origin != "T1" {
			t.Fatalf("%q reads as %+v", backlog, task)
		}
		if _, ids := plan.WithIdeas([]Idea{idea}); ids != nil {
			t.Fatalf("%q was added twice", idea.Title)
		}
	})
}

func TestVagueTitles(t *testing.T) {
	for title, want := range map[string]bool{
		"improve performance": true, "make it better": true, "fix stuff": true, "Clean up the code.": true, "TBD": true, "handle edge cases": true,
		"fix the login bug": false, "refactor cart.go": false, "improve performance\n  verify: make bench": false, "make search 2x faster": false, "dig": false,
	} {
		equal(t, title, want, len(assess(t, "- [ ] "+title, "", nil).Advice()) > 0)
	}
}
