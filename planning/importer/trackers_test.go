package importer

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	openSpecProject = files{
		"openspec/changes/add-cart/proposal.md": "## Why\nPeople buy more than one thing.\n",
		"openspec/changes/add-cart/tasks.md":    "## 1. Model\n- [x] 1.1 a\n- [ ] 1.2 b\n  - [ ] a step\n## 2. View\n- [ ] 2.1\u00a0c\n",
		"openspec/changes/add-cart/specs/cart/spec.md": "## ADDED Requirements\n### Requirement: Total\nIt SHALL add up.\n#### Scenario: Empty\n- **THEN** it is 0\n" +
			"## REMOVED Requirements\n### Requirement: Total\n**Reason**: old\n## RENAMED Requirements\n- FROM: Bag\n- TO: Cart\n",
	}
	taskMasterProject = files{".taskmaster/tasks/tasks.json": `{"master": {"tasks": [
		{"id": 1, "title": "a", "status": "pending", "priority": "low"},
		{"id": 2, "title": "b", "priority": "high", "dependencies": [1], "testStrategy": "Try it.", "subtasks": [
			{"id": 1, "title": "c", "status": "done"}, {"id": 2, "title": "d", "dependencies": [1]}, {"id": 3, "title": "e", "dependencies": ["2.2"]}]},
		{"id": 3, "title": "f", "status": "cancelled", "subtasks": [{"id": 1, "title": "g"}]}]},
		"pay": {"tasks": [{"id": 1, "title": "h"}, {"id": 2, "title": "i", "dependencies": [1]}]}}`}
	backlogMDProject = files{
		"backlog/config.yml":              "default_status: Open\nstatuses: [Open, Live]\n",
		"backlog/tasks/shop-2 - a.md":     "---\nid: SHOP-2\ntitle: a\nstatus: Live\nassignee: @ann\n---\n",
		"backlog/tasks/shop-10 - b.md":    "---\nid: SHOP-10\ntitle: >-\n  b,\n  folded\nstatus: Open\ndependencies:\n  - task-1\n  - task-2\n---\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 It adds up\n<!-- AC:END -->\n",
		"backlog/tasks/shop-10.01 - c.md": "---\nid: SHOP-10.01\ntitle: c\nstatus: Open\nparent_task_id: task-10\n---\n",
		"backlog/completed/shop-1 - z.md": "---\nid: SHOP-1\ntitle: z\nstatus: Live\n---\n",
	}
	beadsProject = files{".beads/issues.jsonl": `{"id":"s-a","title":"a","status":"open","priority":2,"issue_type":"epic","dependencies":[{"depends_on_id":"s-a.1","type":"blocks"},{"depends_on_id":"s-b","type":"blocks"}]}
{"id":"s-a.1","title":"b","status":"in_progress","priority":2,"acceptance_criteria":"It adds up.","dependencies":[{"depends_on_id":"s-a","type":"parent-child"},{"depends_on_id":"s-c","type":"related"}]}

{"id":"s-b","title":"c","status":"testing","priority":0}
{"id":"s-c","title":"d","status":"closed","priority":3}
{"id":"s-d","title":"e","status":"tombstone"}
`}
)

func TestOpenSpecAndTrackers(t *testing.T) {
	for name, test := range map[string]struct {
		source             files
		want, kept, remark string
	}{
		"OpenSpec": {openSpecProject, `
phase add-cart add-cart +REQ-total +REQ-total-2 +REQ-renamed-requirements
x add-cart-1.1 a @add-cart +REQ-total,REQ-total-2,REQ-renamed-requirements
- add-cart-1.2 b @add-cart +REQ-total,REQ-total-2,REQ-renamed-requirements
- add-cart-2.1 c @add-cart <add-cart-1.2 +REQ-total,REQ-total-2,REQ-renamed-requirements`, "- REQ-total: Total: It SHALL add up.\n\n  > #### Scenario: Empty\n", "its order became deps"},
		"Task Master": {taskMasterProject, `
x TM-2.1 c
- TM-2.2 d <TM-1,TM-2.1
- TM-2.3 e <TM-1,TM-2.2
- TM-2 b <TM-2.1,TM-2.2,TM-2.3,TM-1
- TM-1 a
- TM-pay-1 h
- TM-pay-2 i <TM-pay-1`, "> testStrategy: Try it.", "put off: 3.1, 3"},
		"Backlog.md": {backlogMDProject, `
x SHOP-2 a
- SHOP-10 b, folded <SHOP-10.01,SHOP-2
- SHOP-10.01 c <SHOP-2`, "> ## Acceptance Criteria\n  > - [ ] #1 It adds up\n", "backlog/completed"},
		"beads": {beadsProject, `
- s-b c
- s-a a <s-a.1,s-b
- s-a.1 b <s-b
x s-c d`, "> acceptance_criteria: It adds up.", "statuses: \"testing\"\nleft out, as deleted, pinned or ephemeral issues, templates and messages: s-d"},
	} {
		t.Run(name, func(t *testing.T) {
			source := files{"TODO.md": "- [ ] stray"}
			maps.Copy(source, test.source)
			var p project
			requireWarnings(t, p.importFrom(t, source.at(".")), test.remark, "TODO.md: it has checkboxes too")
			p.requireOutline(t, test.want)
			if text := p.target().Backlog + p.target().Roadmap; !strings.Contains(text, test.kept) {
				t.Errorf("no %q in\n%s", test.kept, text)
			}
			for name := range test.source {
				for ; name != ""; name = name[:max(0, strings.LastIndex(name, "/"))] {
					var other project
					other.importFrom(t, source.at(name))
					if diff := cmp.Diff(p.files, other.files); diff != "" {
						t.Errorf("%s: %s", name, diff)
					}
				}
			}
		})
	}
}

func TestABrokenPlanIsNotPassedOverForAChecklist(t *testing.T) {
	for want, source := range map[string]files{
		"no open change":                         {"openspec/specs/cart/spec.md": "### Requirement: a"},
		"there is no issues.jsonl":               {".beads/config.yaml": ""},
		"issues.jsonl:2: this is not valid JSON": {".beads/issues.jsonl": "{}\n<<<<<<< HEAD\n"},
		"not valid YAML: line 3":                 {"backlog/tasks/task-1.md": "---\nid: 1\ntitle: a: b\nstatus: Done\n---\n"},
		"tasks.json:1: this is not valid JSON":   {".taskmaster/tasks/tasks.json": "{,"},
		"Task Master has no tasks yet":           {".taskmaster/docs/prd.txt": "a"},
	} {
		source["TODO.md"] = "- [ ] stray"
		if _, problem := Read(source.at(".")); problem == nil || !strings.Contains(problem.String(), want) {
			t.Errorf("got %v, want %q", problem, want)
		}
	}
}

func TestAnArchivedChangeIsTheSamePlan(t *testing.T) {
	var p project
	p.importFrom(t, openSpecProject.at("."))
	const archived = "openspec/changes/archive/2026-01-02-add-cart"
	moved := files{archived + "/tasks.md": openSpecProject["openspec/changes/add-cart/tasks.md"]}
	if result := p.importFrom(t, moved.at(archived)); len(result.Files) > 0 {
		t.Errorf("it changed %v", result.Files)
	}
}
