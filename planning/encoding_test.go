package planning

import (
	"fmt"
	"strings"
	"testing"

	"kelix/internal/plansize"
)

func TestOtherKeyboardsAndEditors(t *testing.T) {
	// Each line is one task that depends on T1. The wanted ID, title and priority follow.
	for line, want := range map[string]string{
		"-\u00a0[\u00a0]\u00a0T2:\u00a0a\u00a0|\u00a0deps:\u00a0T1":            "T2 a 50",
		"\u200b- \u200b[ ] T\u200b2\u200b: a | \u200bdeps\u200b: T1\u200b":     "T2 a 50",
		"\ufeff- [ ] T2: a | deps: T1":                                         "T2 a 50",
		"\u200f- [ ] \u200fمهمة2\u200e: سلة | deps: \u200eT1،T1 | priority: 7": "مهمة2 سلة 7",
		"－　［　］　任务2：购物车｜deps：Ｔ１｜priority：９０":                                    "任务2 购物车 90",
		"• [ ] З2: корзина | deps: T1":                                         "З2 корзина 50",
		"- [ ] E\u0301tape2: a | deps: T1":                                     "Étape2 a 50",
		"- [ ] कार्य2: a | deps: T1":                                           "कार्य2 a 50",
		"- [ ] T2: caf\xe9 menu | deps: T1":                                    "T2 caf\xe9 menu 50",
	} {
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			source := strings.Join([]string{"- [х] T1: done", line, "\u200e  verify\u00a0: make\u200e", ""}, newline)
			plan := assess(t, source, "", nil)
			if len(plan.Tasks) != 2 || len(plan.Problems) > 0 {
				t.Fatalf("%q gives %d tasks, and %v", source, len(plan.Tasks), plan.Problems)
			}
			task := plan.Tasks[1]
			equal(t, line, want+" T1 [make] ready", fmt.Sprint(task.ID, " ", task.Title, " ", task.Priority, " ", task.Deps[0], " ", task.Verify, " ", task.State))
			box := task.source.item.Box.Inside
			equal(t, "ticked", source[:box.Start]+"x"+source[box.End:], assess(t, source, "", history(commitMessage(plan, task.ID))).Synced())
		}
	}
}

func TestRoadmapWithInvisibleMarks(t *testing.T) {
	plan := assess(t, "- [ ] T1: a | phase: P1 | req: É-1", "\u200f## \u200ePhase P1\u200b — سلة\n- \u200eE\u0301-1\u200e: b\n", nil)
	equal(t, "problems", nil, plan.Problems)
	equal(t, "requirement", "É-1", plan.Phases[0].Requirements[0].ID)
}

func TestResavingKeepsAReceipt(t *testing.T) {
	receipts := history(commitMessage(assess(t, "- [ ] É1: café", "", nil), "É1"))
	equal(t, "state", "verified", states(assess(t, "- [ ] E\u03011: ca\u200bfe\u0301", "", receipts)))
}

func TestOlderEncodings(t *testing.T) {
	plan := assess(t, "- [ ] T1: a\r- [ ] T2: caf\xe9\r- [ ] T3: \xb9\xba\xce\xef\xb3\xb5\r", "", nil)
	equal(t, "states", "ready ready blocked", states(plan))
	equal(t, "error", ".kelix/backlog.md:3: this title is not UTF-8, so an agent could not read it", plan.Problems[0].String())
	equal(t, "warning", ".kelix/backlog.md:2: warning: this line is not UTF-8, so some of its characters cannot be read", plan.Advice()[0].String())
}

func TestColourCodesHideNoTask(t *testing.T) {
	problems := assess(t, "\x1b[32m- [ ] a\x1b[0m\n", "", nil).Problems
	equal(t, "problems", "[.kelix/backlog.md:1: this line starts with a terminal's colour code, so it is not a task]", fmt.Sprint(problems))
}

func TestRefusedFiles(t *testing.T) {
	for source, want := range map[string]string{
		"\xff\xfe-\x00 \x00":                                          "UTF-16",
		"\x00-\x00 ":                                                  "UTF-16",
		strings.Repeat("\r", plansize.MostLines):                      "1000000 lines or more",
		strings.Repeat("- a\n", plansize.MostItems+1):                 "over 200000 list items",
		"- [ ] a\r- [ ] " + strings.Repeat("x", plansize.LongestLine): "a line of over 4 MB",
	} {
		if _, problem := ParseBacklog(source); problem == nil || !strings.Contains(problem.Cause, want) {
			t.Errorf("got %v, want %q", problem, want)
		}
	}
}

func TestHugeFieldsGiveFewProblems(t *testing.T) {
	for rest, want := range map[string]string{
		" | deps: " + strings.Repeat("a,", longestIDList):                        "the field deps is over 256 KB",
		strings.Repeat("|k:v", 9999) + "|by: owner" + strings.Repeat("|a", 9999): `"a" is not a field`,
		"\n  verify: " + strings.Repeat("x", 128<<10):                            "128 KB or more",
	} {
		problems := assess(t, "- [ ] T1: a"+rest, "", nil).Problems
		if errors := Errors(problems); len(errors) == 0 || len(problems) > 3*mostSegments || !strings.Contains(errors[0].Cause, want) {
			t.Errorf("got %d problems and %d errors, want few, with %q", len(problems), len(errors), want)
		}
	}
}
