package importer

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kelix/planning"
)

func spec(tasks, requirements string) Location {
	return files{"specs/001-cart/tasks.md": tasks, "specs/001-cart/spec.md": requirements}.at(".")
}

func (p *project) requireOutline(t *testing.T, want string) {
	t.Helper()
	if diff := cmp.Diff(want, p.outline(t)); diff != "" {
		t.Error(diff)
	}
}

func TestTheOwnersBytesAndIDsAreKept(t *testing.T) {
	owners := files{planning.BacklogFile: "\ufeff* [ ] T001: mine\r\n  note", planning.RoadmapFile: "## Phase 1: Mine\r\n- FR-001: mine"}
	p := project{files: maps.Clone(owners), history: []string{"T002"}}
	p.importFrom(t, spec("## Phase 1: A\n- [ ] T001 a FR-001\n- [ ] T002 b (after T001)\n", "- **FR-001**: theirs"))
	p.requireOutline(t, `
phase 1 Mine +FR-001
phase 1-cart A +FR-001-cart
- T001 mine
- T001-cart a FR-001 @1-cart +FR-001-cart
- T002-cart b (after T001) @1-cart <T001-cart`)
	for name, text := range owners {
		if got := p.files[name]; !strings.HasPrefix(got, text+"\r\n") || strings.Count(got, "\n") != strings.Count(got, "\r\n") {
			t.Errorf("%s is %q", name, got)
		}
	}
}

func TestOnlyWhatIsNewIsAdded(t *testing.T) {
	var p project
	p.importFrom(t, spec("## Phase 1: A\n- [ ] T001 a\n- [ ] T002 b FR-001\n## Phase 3: C\n- [ ] T003 c\n", "- **FR-001**: one"))
	edit := strings.NewReplacer("[ ] T001: a", "[x] MINE-1: reworded", "deps: T001", "deps: MINE-1", ": one", ": reworded", "— C", "— Renamed")
	for name, text := range p.files {
		p.files[name] = edit.Replace(text)
	}
	result := p.importFrom(t, spec("## Phase 1: A\n- [ ] T001 a\n- [ ] T002 new FR-002 (after T001)\n- [x] T003 b FR-001\n## Phase 2: B\n- [ ] T004 d\n## Phase 3: C\n- [ ] T009 first\n- [ ] T005 c\n",
		"- **FR-001**: one\n- **FR-002**: two"))
	p.requireOutline(t, `
phase 1 A +FR-001 +FR-002
phase 2 B
phase 3 Renamed
x MINE-1 reworded @1
- T002-cart new FR-002 (after T001) @1 <MINE-1 +FR-002
- T002 b FR-001 @1 <MINE-1 +FR-001
- T004 d @2
- T009 first @3
- T003 c @3`)
	requireWarnings(t, result, "if you agree: T002", "as they are: FR-001")
}

func TestANewTaskCannotServeAnEarlierPhase(t *testing.T) {
	var p project
	const first = "## Phase 1: A\n- [ ] T001 a FR-001\n"
	p.importFrom(t, spec(first, "- **FR-001**: one"))
	requireWarnings(t, p.importFrom(t, spec(first+"## Phase 2: B\n- [ ] T002 b FR-001\n", "- **FR-001**: one")), "T002: dropped its links")
}

func TestADeletedRequirementThatHadNoTaskStaysAway(t *testing.T) {
	var p project
	source := spec("## Phase 1: A\n- [ ] T001 a FR-001\n", "- **FR-001**: one\n- **FR-002**: two")
	p.importFrom(t, source)
	p.files[planning.RoadmapFile] = strings.Replace(p.files[planning.RoadmapFile], "- FR-002: two\n", "", 1)
	p.importFrom(t, source)
	p.requireOutline(t, "\nphase 1 A +FR-001\n- T001 a FR-001 @1 +FR-001")
}

func TestWhatIsArchivedStaysThere(t *testing.T) {
	var p project
	const first = "## Phase 1: A\n- [x] T001 a FR-001\n"
	p.importFrom(t, spec(first, "- **FR-001**: one"))
	p = project{archive: []planning.Texts{p.target().Texts}}
	p.importFrom(t, spec(first+"- [ ] T002 b FR-001 (after T001)\n", "- **FR-001**: one"))
	p.requireOutline(t, "\n- T002 b FR-001 (after T001)")
}

func TestAPlanThatMovedIsTheSame(t *testing.T) {
	var p project
	const plan = "### Task 1: a\n- [ ] one\n"
	p.importFrom(t, files{"docs/plans/x.md": plan}.at("."))
	p.importFrom(t, files{"docs/plans/completed/x.md": plan + "### Task 2: b\n- [ ] two\n"}.at("."))
	p.requireOutline(t, "\n- x-1 a\n- x-2 b <x-1")
}

func TestANewPlanInTheSameFileIsNew(t *testing.T) {
	var p project
	for _, prd := range []string{
		`{"branchName": "ralph/cart", "stories": [{"id": "S1", "title": "a"}]}`,
		`{"branchName": "ralph/pay", "stories": [{"id": "S1", "title": "b"}]}`,
		`{"branchName": "ralph/pay", "stories": [{"id": "S1", "title": "b, reworded"}]}`,
	} {
		p.importFrom(t, files{"prd.json": prd}.at("."))
	}
	p.requireOutline(t, "\n- S1 a\n- S1-pay b")
}

func TestAnOpenFenceIsRefused(t *testing.T) {
	found, _ := Read(files{"TODO.md": "- [ ] a"}.at("."))
	p := project{files: files{planning.BacklogFile: "```\n"}}
	if _, problem := Merge(found, p.target()); problem == nil {
		t.Error("the task went into the fence")
	}
}
