package planning

import (
	"cmp"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestTaskLines(t *testing.T) {
	for line, want := range map[string]Task{
		"fix it":                           {Title: "fix it"},
		"docs: mention it":                 {Title: "docs: mention it"},
		"docs: mention it | priority: 3":   {ID: "docs", Title: "mention it", Priority: 3},
		"T1 :fix  it":                      {ID: "T1", Title: "fix  it"},
		"T1：修复｜Deps：T2，T3":                 {ID: "T1", Title: "修复", Deps: []string{"T2", "T3"}},
		"**T1:** bold":                     {ID: "T1", Title: "bold"},
		"`T1`: code":                       {ID: "T1", Title: "code"},
		"12:30 is lunch":                   {Title: "12:30 is lunch"},
		"s3://bucket is slow":              {Title: "s3://bucket is slow"},
		"../x1: escape":                    {Title: "../x1: escape"},
		"T1: a | b | PRIORITY: 9 |":        {ID: "T1", Title: "a | b", Priority: 9},
		"T1: run `a | deps: b`":            {ID: "T1", Title: "run `a | deps: b`"},
		"T1: a | by: Kelix <!-- | x -->":   {ID: "T1", Title: "a", ByRunner: true},
		"T1: a | status: DONE | deps:":     {ID: "T1", Title: "a", Status: StatusDone, Ticked: true},
		"T1: a | allow: *.{a,b}, my file":  {ID: "T1", Title: "a", Allow: []string{"*.{a,b}", "my file"}},
		"T1: a\t|\treq: R1 R2|attempts: 1": {ID: "T1", Title: "a", Reqs: []string{"R1", "R2"}, Attempts: 1},
	} {
		backlog, _ := ParseBacklog("- [ ] " + line)
		want.Line, want.Status = 1, cmp.Or(want.Status, StatusReady)
		want.Priority, want.Attempts = cmp.Or(want.Priority, 50), cmp.Or(want.Attempts, 3)
		equal(t, line, []Task{want}, backlog.Tasks, cmpopts.IgnoreUnexported(Task{}))
		equal(t, line, nil, backlog.Tasks[0].problems)
	}
}

func TestNotes(t *testing.T) {
	backlog, _ := ParseBacklog(`- Front end
  - [ ] T1: a
    details: see
      - [ ] a step

    Verify: go test \
      ./cart
    - verify: ` + "`make`" + `
    verify:
    ~~~
    a
    verify: b
    ~~~
Prose.
`)
	equal(t, "tasks", 1, len(backlog.Tasks))
	equal(t, "checks", []string{"go test ./cart", "make", "a\nverify: b"}, backlog.Tasks[0].Verify)
	equal(t, "notes", "details: see\n  - [ ] a step\n\n", backlog.Tasks[0].Notes[:29])
}

func TestProblems(t *testing.T) {
	const roadmap = "## Phase P1\n- R1: a\n## Phase P2\n"
	for backlog, want := range map[string]struct{ first, states string }{
		"- [ ] T1: a | priority: high":                      {`1: priority "high" is not a whole number`, "blocked"},
		"- [ ] T1: a | priority 9":                          {`1: "priority 9" is not a field`, "blocked"},
		"- [ ] T1: a | by: owner | by: kelix":               {"1: the field by is given twice", "blocked"},
		"- [ ] T1: a | verify: make":                        {"1: verify is a note, not a field", "blocked"},
		"- [ ] T1: a\nverify: make":                         {"2: this verify line is not indented, so it belongs to nothing", "blocked"},
		"- [ ] T1: a | colour: red":                         {`1: warning: "colour" is not a field, so it is read as part of the title`, "ready"},
		"- [ ] T1:":                                         {"1: this task has no title", "blocked"},
		"- [~] T1: a":                                       {"1: warning: this box is neither [ ] nor [x], so the line is not a task", ""},
		"- [ ] a\n```\n- [ ] b":                             {"2: this code fence is never closed, and hides the rest of the file", "ready"},
		"- [x] T1: a\n- [ ] T1: b\n- [ ] T2: c | deps: T1":  {"1: warning: the ID T1 is also used on line 2", "claimed blocked waiting"},
		"- [ ] T1: a | deps: T1\n- [ ] T2: b | deps: T1":    {"1: T1 is in a dependency cycle: T1 → T1", "blocked waiting"},
		"- [ ] t1: a\n- [ ] T01: b\n- [ ] T2: c | deps: T1": {"3: T2 depends on T1, which does not exist", "ready ready blocked"},
		"- [ ] T1: a | req: R1, R9":                         {"1: T1 cites R9, which no phase of the roadmap defines", "blocked"},
		"- [x] T1: a | deps: T9":                            {"1: warning: T1 depends on T9, which does not exist", "claimed"},
		"- [ ] T1: a | phase: ../etc":                       {`1: T1 is in phase "../etc", which the roadmap does not have`, "blocked"},
		"- [ ] T1: a | phase: P2 | req: R1":                 {"1: T1 is needed for R1 of phase P1, but cannot run before the later phase P2", "blocked"},
		"- [ ] T1: a | phase: P1 | deps: T2\n- [ ] T2: b | deps: T3\n- [ ] T3: c | phase: P2": {
			"1: T1, in phase P1, depends on T3 of the later phase P2", "blocked waiting waiting",
		},
	} {
		plan := assess(t, backlog, roadmap, nil)
		equal(t, backlog, want.states, states(plan))
		equal(t, backlog, ".kelix/backlog.md:"+want.first, plan.Problems[0].String())
	}
}

func TestQueue(t *testing.T) {
	plan := assess(t, `
- [ ] A1: the runner's | by: kelix | phase: P1 | priority: 99
- [ ] A2: no phase | priority: 98
- [ ] A3: low | phase: P1 | priority: 1
- [ ] A4: first | phase: P1
- [ ] A5: second | phase: P1 | deps: A7
- [ ] A6: later | phase: P2
- [x] A7: claimed
- [ ] A8: proposed | status: proposed`, "## Phase P1\n## Phase P2", nil)
	equal(t, "queue", []string{"A4", "A5", "A3", "A2", "A1"}, IDs(plan.Queue(nil)))
	equal(t, "forecast", []string{"A4", "A5", "A3", "A2", "A1", "A6"}, IDs(plan.Forecast(nil, 9)))
}

func TestUnusedIDs(t *testing.T) {
	earlier := history(commitMessage(assess(t, "- [ ] T7: gone", "", nil), "T7"))
	equal(t, "after a receipt", "- [ ] T8: new", assess(t, "- [ ] new", "", earlier).Synced())
	equal(t, "after a dependency", []string{"T1", "T4"}, IDs(assess(t, "- [x] T1: a | deps: t03\n- [ ] new", "", nil).Tasks))
}
