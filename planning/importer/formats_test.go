package importer

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var gsdProject = files{
	".planning/ROADMAP.md": `# Roadmap
<details><summary>v0.9 (shipped)</summary>

- [x] Phase 0: Old work (2/2 plans)
</details>

- [x] **Phase 1: Base** - the ground
- [ ] **Phase 3: Later** - not described yet

## Milestone v1.0
### Phase 1: Base
**Requirements**: A-01 through A-02, A-09

### Phase 2.1: Fix (INSERTED)
Plans:
- [ ] 02.1-01: TBD

### Phase 2: Cart
**Goal:** a cart
**Requirements:** [B-01, B-02, B-03]
**Success Criteria**:
- [ ] it holds items

Plans:
- [ ] 02-01-PLAN.md -- model
- [ ] 02-02-PLAN.md — view
`,
	".planning/REQUIREMENTS.md": `- [x] **A-01**: one
- [x] **A-02** — two
- [ ] **B-01**: three
- [ ] **B-02**: four
- [ ] **B-03**: five (deferred)
- [ ] **C-01**: six
- **V2-01**: some day

| C-01 | Phase 2.1 | Pending |
`,
	".planning/phases/02-cart/02-CONTEXT.md":    "Use cents.",
	".planning/phases/02-cart/02-01-PLAN.md":    "---\nrequirements: [B-01]\n---\n",
	".planning/phases/02-cart/02-01-SUMMARY.md": "done",
	".planning/phases/02-cart/02-02-PLAN.md":    "---\ndepends_on:\n  - \"01\"\n  - 02.1-01 # later\nrequirements:\n- B-02\n---\nverify: make\n",
	".planning/phases/02-cart/02-03-PLAN.md":    "---\ndepends_on: [02-02]\nrequirements: [B-02]\n---\n<objective>\nClose a gap\n\nWhy.\n</objective>",
}

var kiroProject = files{
	".kiro/specs/cart/tasks.md": `# Implementation Plan
- [x] 1. Set up
  - _Requirements: 1.1-1.2_
- [ ] 2. Cart
- [-] 2.1 Model
  - _Requirements: 2.1, 7.1_
  - Dependencies: Task 1
  - [ ]* 2.2 Property test
    - **Validates: Requirements 2.1**
`,
	".kiro/specs/cart/requirements.md": "### Requirement 1\n**User Story:** As a buyer\n### Requirement 2: Items\n1. IT SHALL hold items\n### Requirement 3: Tax\n",
}

func TestKinds(t *testing.T) {
	tests := map[string]struct {
		source  files
		want    string
		remarks []string
	}{
		"GSD": {gsdProject, `
phase 1 Base +A-01 +A-02
phase 2 Cart +B-01 +B-02
phase 2.1 Fix +C-01
phase 3 Later +B-03
x 1-done Base @1 +A-01,A-02
x 02-01 model @2 +B-01
- 02-02 view @2 <02-01 +B-02
- 02-03 Close a gap @2 <02-02 +B-02
- 02.1-01 Fix (02.1-01) @2.1 +C-01`, []string{"only lists: 0", "define them: A-09", "deferred: B-03", "V2-01", "02.1-01, which is in a later phase", "planner plan: 3"}},
		"GSD-Lite": {files{".gsd/state.json": `{"phases": [
			{"id": 1, "name": "A", "todo": [{"id": "1.1", "name": "a", "lifecycle": "accepted"}, {"id": "1.2", "name": "b", "lifecycle": "checkpointed", "level": "L2"}]},
			{"id": 2, "name": "B", "todo": [{"id": "2.1", "name": "c", "requires": [{"kind": "phase", "id": 1}]}]}]}`}, `
phase 1 A
phase 2 B
x 1.1 a @1
- 1.2 b @1
- 2.1 c @2 <1.1,1.2`, []string{`1.2 is "checkpointed"`}},
		"Spec Kit, two specs": {files{
			"specs/001-cart/tasks.md": "## Phase 1: Setup\n- [X] T001 [P] start\n## Phase 2: Rest\n- [x] **T002** [US1] add (FR-001)\n### Phase Dependencies\n",
			"specs/001-cart/spec.md":  "- **FR-001**: a\n- **FR-002**: b\n- **SC-001**: c\n",
			"specs/002-pay/tasks.md":  "## Phase 1: Pay\n- [ ] T001 start\n  - [ ] a step\n- [ ] T002 pay (depends on T001, T009)\n## Review\n- [ ] all is tested\n",
			"specs/002-pay/spec.md":   "- **FR-001**: a\n",
		}, `
phase 1 Setup
phase 2 Rest +FR-001 +FR-002
phase 1-pay Pay +FR-001-pay
x T001 start @1
x T002 add (FR-001) @2 +FR-001
x 2-done Meet FR-002 @2 +FR-002
- T001-pay start @1-pay
- T002-pay pay (depends on T001, T009) @1-pay <T001-pay`, []string{"T001 is T001-pay", `"T009"`, "all is tested", "remove them: FR-001-pay"}},
		"GSD, finished without ticks": {files{".planning/ROADMAP.md": `### Phase 1: A
**Requirements**: M-01–M-02
Plans:

**Wave 1**
- [ ] 01-01: a

**Wave 2** *(blocked on Wave 1)*
- [ ] by hand
## Progress
| 1. A | 0/2 | Complete | 2026-01-01 |
`, ".planning/REQUIREMENTS.md": "- [x] **M-01**: a\n- [x] **M-02**: b\n"}, `
phase 1 A +M-01 +M-02
x 01-01 a @1 +M-01,M-02
x GSD-1 by hand @1 <01-01 +M-01,M-02`, []string{"marked complete"}},
		"Spec Kit, a list of dependencies": {files{
			"tasks.md": "## Phase 3.1: A\n- [ ] T001 a\n- [ ] T002 b\n- [ ] T003 c\n## Phase N: Polish\n- [ ] TXXX [P] d\n## Dependencies\n- T001 blocks T002-T003\n- **T003** depends on T002\n",
		}, `
phase 3.1 A
phase N Polish
- T001 a @3.1
- T002 b @3.1 <T001
- T003 c @3.1 <T001,T002
- REPO-1 d @N`, nil},
		"checklist with IDs": {files{"tasks.md": "- [ ] T1: a (after M2)\n- [ ] M2: b requires S3\n- [ ] c\n"}, `
- T1 a (after M2) <M2
- M2 b requires S3
- TASKS-1 c`, nil},
		"Kiro": {kiroProject, `
phase cart cart +REQ-1 +REQ-2 +REQ-3
x 1 Set up @cart +REQ-1
- 2 Cart @cart <2.1
- 2.1 Model @cart <1 +REQ-2
- 2.2 Property test @cart +REQ-2`, []string{"REQ-7", "remove them: REQ-3"}},
		"Ralph": {files{"scripts/ralph/prd.json": `{"userStories": [
			{"id": "US-2", "title": "b", "priority": 2, "dependsOn": ["US-1"]}, {"id": "US-1", "title": "a", "priority": 1, "depends_on": "US-2"},
			{"id": "US-0", "title": "z", "priority": 0, "passes": true}]}`}, `
x US-0 z
- US-1 a <US-2
- US-2 b`, []string{"cycle"}},
		"Ralph, an array": {files{"prd.json": `[{"description": "a", "status": "done"}, {"id": 7, "name": "b"}, {"id": "set up", "title": "c"}]`}, `
x PRD-1 a
- 7 b
- set-up c <7`, nil},
		"Ralph, stories in phases": {files{"prd.json": `{"phases": [{"name": "A", "stories": [{"id": "S1", "title": "a"}]}]}`}, `
phase 1 A
- S1 a @1`, nil},
		"ralphex": {files{"docs/plans/20260101-add-cart.md": "### Task 1: a\n- [x] one\n### Iteration 2: b\n- [x] one\n- [ ] two\n## After\n- [ ] deploy\n", "TODO.md": "- [ ] x"}, `
x add-cart-1 a
- add-cart-2 b <add-cart-1`, []string{"deploy", "TODO.md"}},
		"checklist": {files{"TODO.md": "- [x] **M0 — Boot.** now\n- [ ] docs: a long\n  line\n  - [ ] part\n```\n- [ ] no\n```\n- [ ] part\n", "README.md": "- [ ] no"}, `
x M0 **Boot.** now
- TODO-1 docs: a long line <TODO-2
- TODO-2 part
- TODO-3 part`, []string{"README.md"}},
		"UTF-16": {files{"TODO.md": "\xff\xfe-\x00 \x00[\x00 \x00]\x00 \x00\xe9\x00"}, "\n- TODO-1 é", nil},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var p project
			requireWarnings(t, p.importFrom(t, test.source.at(".")), test.remarks...)
			if diff := cmp.Diff(test.want, p.outline(t)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAnyPathOfAPlanGivesTheSame(t *testing.T) {
	for _, source := range []files{gsdProject, kiroProject} {
		var want project
		want.importFrom(t, source.at("."))
		for name := range source {
			for ; name != ""; name = name[:max(0, strings.LastIndex(name, "/"))] {
				var got project
				got.importFrom(t, source.at(name))
				if diff := cmp.Diff(want.files, got.files); diff != "" {
					t.Errorf("%s: %s", name, diff)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	source := files{
		"bad/prd.json": "{\n\"userStories\": [,]}", "empty/prd.json": "", "none/prd.json": "{}", "empty.md": "", "package.json": `{"name": "a"}`,
		"huge.md": strings.Repeat("x", largestFile+1), ".kelix/backlog.md": "- [ ] a",
	}
	for name, want := range map[string]string{
		"bad": "bad/prd.json:2: this is not valid JSON", "empty": "empty/prd.json: the file is empty", "none": "found no task",
		"empty.md": "no plan of a known kind", "package.json": "no plan of a known kind", "huge.md": "over 8 MB", "gone": "no such file",
		".kelix/backlog.md": "would import into",
	} {
		if _, problem := Read(source.at(name)); problem == nil || !strings.Contains(problem.String(), want) || problem.Hint == "" {
			t.Errorf("%s: got %v, want %q with a hint", name, problem, want)
		}
	}
}
