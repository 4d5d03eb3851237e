package importer

import "testing"

// Whatever is accepted must give a plan with no error and no command, that a
// second import leaves as it is.
func FuzzImport(f *testing.F) {
	kinds := []struct{ main, member, mainText, memberText string }{
		{"TODO.md", "", "## Now\n- [ ] T1: a\n  - [x] b\n", ""},
		{"prd.json", "", `{"userStories": [{"id": "US-1", "title": "a", "dependsOn": ["US-2"]}, {"id": "US-2", "title": "b", "passes": true}]}`, ""},
		{".planning/ROADMAP.md", ".planning/REQUIREMENTS.md", "### Phase 1: a\n**Goal**: b\n**Requirements**: A-01 to A-02\n- [ ] 01-01: c\n", "- [ ] **A-01**: d\n"},
		{".kiro/specs/a/tasks.md", ".kiro/specs/a/requirements.md", "- [ ] 1. a\n  - [ ]* 1.1 b\n  - _Requirements: 1.1_\n", "### Requirement 1: c\n1. d\n"},
		{"specs/001-a/tasks.md", "specs/001-a/spec.md", "## Phase 1: a\n- [ ] T001 [P] b\n- [ ] T002 c (depends on T001)\n", "- **FR-001**: d\n"},
		{"docs/plans/a.md", "", "# A\n### Task 1: b\n- [ ] c\n", ""},
		{"openspec/changes/a/tasks.md", "openspec/changes/a/specs/b/spec.md", "## 1. a\n- [ ] 1.1 b\n", openSpecProject["openspec/changes/add-cart/specs/cart/spec.md"]},
		{".taskmaster/tasks/tasks.json", "", taskMasterProject[".taskmaster/tasks/tasks.json"], ""},
		{"backlog/tasks/task-10.md", "backlog/tasks/task-2.md", backlogMDProject["backlog/tasks/shop-10 - b.md"], backlogMDProject["backlog/tasks/shop-10.01 - c.md"]},
		{".beads/issues.jsonl", "", beadsProject[".beads/issues.jsonl"], ""},
	}
	for i, kind := range kinds {
		f.Add(uint8(i), kind.mainText, kind.memberText)
	}
	f.Fuzz(func(t *testing.T, pick uint8, main, member string) {
		kind := kinds[int(pick)%len(kinds)]
		source := files{kind.main: main}
		if kind.member != "" {
			source[kind.member] = member
		}
		var p project
		found, problem := Read(source.at(kind.main))
		if problem == nil {
			_, problem = Merge(found, p.target())
		}
		if problem == nil {
			p.importFrom(t, source.at(kind.main))
		} else if problem.Cause == "" || problem.Hint == "" {
			t.Errorf("%v lacks a cause or a hint", problem)
		}
	})
}
