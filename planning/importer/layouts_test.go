package importer

import "testing"

func specKitTasks(text string) files {
	return files{"specs/001-a/tasks.md": text, "specs/001-a/spec.md": "# A"}
}

type layoutCase struct {
	source   files
	want     string
	warnings []string
}

func requireLayouts(t *testing.T, tests map[string]layoutCase) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var p project
			requireWarnings(t, p.importFrom(t, test.source.at(".")), test.warnings...)
			p.requireOutline(t, test.want)
		})
	}
}

func TestTasksWithNoCheckbox(t *testing.T) {
	requireLayouts(t, map[string]layoutCase{
		"headings": {specKitTasks(`## Phase 1: Setup & Dependencies
### T001: a
- [x] it works
### T002 [P]: b
**Depends**: T001
**Blocks**: T003
- [x] it builds
- [ ] it works
### T003: c
#### Validation Checklist
- [x] all is planned
### ✅ T004: d
### T005: e
**Status**: Cancelled
## Summary
| ID | Task |
|--|--|
| T001 | again |
- T009 was moved
`), `
phase 1 Setup & Dependencies
x T001 a @1
- T002 b @1 <T001
- T003 c @1 <T002
x T004 d @1`, []string{"IDs of tasks: T009", "put off: T005"}},
		"a table": {specKitTasks("| ID | Parallel | Task | Depends on | Status |\n|--|--|--|--|--|\n| T001 | no | a | - | ✅ Done |\n| T002 | ✅ | b | T001 | open |\n"), `
x T001 a
- T002 b <T001`, nil},
		"bold lines": {specKitTasks("**T001**: a ✅\n\n**T002: b**\nWords.\n- [ ] it works\n"), "\nx T001 a\n- T002 **b**", nil},
		"bullets":    {specKitTasks("- T001 a\n- T002 b\n## Notes\n- T001 blocks T002\n"), "\n- T001 a\n- T002 b <T001", nil},
		"mixed":      {specKitTasks("## Phase 1: A\n- [x] T001 a\n- T002 b\n## Notes\n- T003 idea\n"), "\nphase 1 A\nx T001 a @1\n- T002 b @1", []string{"IDs of tasks: T003"}},
		"phases with no task": {
			specKitTasks("## Phase 1: A\n- [ ] no ID\n## Phase 2: B\n- [ ] T001 ~~a~~\n## Phase 3: C\n- [ ] T002 b\n"),
			"\nphase 1 A\nphase 3 C\n- T002 b @3", []string{"planner plan: 1", "left out phase 2"},
		},
		"other languages": {specKitTasks("| 编号 | 任务 | 状态 | 依赖 |\n|--|--|--|--|\n| T001 | first task | 完成 | |\n| T002 | second task | `[X]` | |\n| T003 | the third and last | | T001、T002 |\n"), "\nx T001 first task\nx T002 second task\n- T003 the third and last <T001,T002", nil},
		"Task N":          {specKitTasks("### Task 1: a\n- [ ] it works\n### Task 2: b\n"), "\n- 1 a\n- 2 b <1", nil},
		"only review":     {specKitTasks("- [ ] a\n## Validation Checklist\n- [x] all is planned\n"), "\n- A-1 a", nil},
	})
}

func TestWhatIsNotImportedIsNamed(t *testing.T) {
	requireLayouts(t, map[string]layoutCase{
		"Kiro":      {files{".kiro/specs/a/tasks.md": "- [x] 1. a\n  - [ ] a step\n- 2.1 b\n"}, "\nx 1 a", []string{"IDs of tasks: 2.1", "in them is open"}},
		"GSD":       {files{".planning/ROADMAP.md": "### Phase 1: A\n- [ ] 01-01: a\n- 01-02: b\n"}, "\nphase 1 A\n- 01-01 a @1", []string{"IDs of tasks: 01-02"}},
		"ralphex":   {files{"x.md": "### Task 1: a\n- [x] one\n- [ ] write [ ] so\n### Task 2 - b\n"}, "\nx x-1 a", []string{"IDs of tasks: 2"}},
		"checklist": {files{"TODO.md": "- [ ] M1: a\n- M2: b\n- [ ] ~~c~~\n- [x] ~~d~~\n"}, "\n- M1 a\nx TODO-1 ~~d~~", []string{"IDs of tasks: M2", `put off: "~~c~~"`}},
		"Ralph": {files{"prd.json": `{"stories": [{"id": "S1", "title": "a"}, {"id": "S2", "title": "b", "status": "cancelled"}], "later": [{"id": "S3", "title": "c", "passes": false}]}`},
			"\n- S1 a", []string{"IDs of tasks: S3", "put off: S2"}},
		"an unclear box":                {files{"TODO.md": "- [-] a\n"}, "\n- TODO-1 a", []string{`mean cancelled: "a"`}},
		"GSD beside another state.json": {files{".gsd/ROADMAP.md": "### Phase 1: A\n", ".gsd/state.json": "{}"}, "\nphase 1 A", nil},
	})
}

func TestCancelledGSDWork(t *testing.T) {
	requireLayouts(t, map[string]layoutCase{"every spelling": {files{
		".planning/ROADMAP.md": `- [~] Phase 1: A — scoped, then found out of scope (A-01)
- [ ] ~~**Phase 2: B**~~
- [~] **Phase 7: Deferred loading** - dead code removed (deferred from phase 1)
### Phase 3: C (CANCELLED)
**Requirements**: A-02, A-04
- [ ] 03-01: a
### Phase 4: D
**Status**: Skipped for lack of time
### Phase 5: E
### Phase 6: F
- [ ] 06-01: a — deferred to v2
### Phase 7: Deferred loading
**Requirements**: A-04
- [ ] 07-01: count skipped tests
- [ ] ~~07-02: b~~
- [ ] 07-03: c
## Deferred phases
### Phase 8: G
## Progress
| 5. E | 0/1 | Removed — no need | - |
`,
		".planning/REQUIREMENTS.md":           "- [ ] **A-01**: a\n- [ ] **A-02**: b\n- [ ] **A-03**: c\n- [ ] **A-04**: d\n\n| A-03 | Phase 5 | Pending |\n",
		".planning/phases/07-x/07-03-PLAN.md": "---\nstatus: superseded\n---\n",
	}, `
phase 7 Deferred loading +A-04
- 07-01 count skipped tests @7 +A-04`, []string{"put off: 1, 2, 3, 4, 5, 6, 8", "03-01, 06-01, 07-02, 07-03", "cancelled work: A-01, A-02, A-03"}}})
}

func TestOrder(t *testing.T) {
	const five = "- [ ] T001 a\n- [ ] T002 [P] b\n- [ ] T003 [P] c\n- [x] T004 d\n- [ ] T005 e\n"
	requireLayouts(t, map[string]layoutCase{
		"waves": {files{
			".planning/ROADMAP.md":                "### Phase 1: A\n**Wave 1**\n- [ ] 01-01: a\n- [ ] 01-02: b\n\n**Wave 2** *(blocked on Wave 1)*\n- [ ] 01-03: c\n- [ ] 01-04: d\n- [ ] 01-05: e\n",
			".planning/phases/01-a/01-04-PLAN.md": "---\nwave: 2\ndepends_on: [01-02]\n---\n",
			".planning/phases/01-a/01-05-PLAN.md": "---\nwave: 3\ndepends_on: []\n---\n",
		}, "\nphase 1 A\n- 01-01 a @1\n- 01-02 b @1\n- 01-03 c @1 <01-01,01-02\n- 01-04 d @1 <01-02\n- 01-05 e @1 <01-03,01-04", nil},
		"Spec Kit, unstated": {specKitTasks(five), "\n- T001 a\n- T002 b <T001\n- T003 c <T001\nx T004 d\n- T005 e <T002,T003", []string{"order became deps"}},
		"Spec Kit, stated": {
			specKitTasks(five + "## Dependencies\n- Critical path: T001 → T003 → T005\n- T002 (model) before the rest (T004-T005)\n- T002 does not block T003\n- T002 → T001\n"),
			"\n- T001 a\n- T002 b\n- T003 c <T001\nx T004 d <T002\n- T005 e <T003,T002", []string{"does not block", `"T002 → T001"`},
		},
		"Kiro": {
			files{".kiro/specs/a/tasks.md": "- [ ] 1. a\n- [x] 1b. b\n  - [x] 1b.1 c\n  - [ ] 1b.2 d\n  - [ ]* 1b.3 e\n- [ ] 2. Checkpoint\n- [ ] 3. f\n- [ ] 3.1 g\n- [ ] 4. h\n"},
			"\n- 1 a\nx 1b b <1b.1,1b.2\nx 1b.1 c\n- 1b.2 d <1\n- 1b.3 e <1b.2\n- 2 Checkpoint <1b.2\n- 3 f <3.1\n- 3.1 g <1b.2\n- 4 h <3.1", nil,
		},
		"Spec Kit, stated as none": {specKitTasks("### T001: a\n### T002: b\n**Depends**: None\n"), "\n- T001 a\n- T002 b", nil},
		"Spec Kit, in a table":     {specKitTasks("- [ ] T001 a\n- [ ] T002 b\n- [ ] T003 c\n\n| Task | Depends on |\n|--|--|\n| T002 | none |\n| T003 | T001 (once built) |\n"), "\n- T001 a\n- T002 b\n- T003 c <T001", nil},
		"Ralph, stated as none":    {files{"prd.json": `[{"id": "S1", "title": "a", "dependsOn": []}, {"id": "S2", "title": "b"}]`}, "\n- S1 a\n- S2 b", nil},
	})
}
