package importer

import (
	"regexp"
	"testing"

	"kelix/planning"
)

func (p *project) remove(file, pattern string) {
	p.files[file] = regexp.MustCompile(pattern).ReplaceAllString(p.files[file], "")
}

func TestWhatIsDeletedStaysDeleted(t *testing.T) {
	var p project
	const requirements = "- **FR-001**: one\n- **FR-002**: two"
	p.importFrom(t, spec("## Phase 1: A\n- [ ] T001 a FR-001\n- [ ] T002 b FR-002\n## Phase 2: B\n- [ ] T003 c\n", requirements))
	p.remove(planning.BacklogFile, `(?s)- \[ \] T002.*`)
	p.remove(planning.RoadmapFile, `(?s)- FR-002.*`)
	renumbered := spec("## Phase 1: A\n- [ ] T001 a FR-001\n- [ ] T002 new\n- [ ] T004 b FR-002\n## Phase 2: B\n- [ ] T003 c, reworded\n", requirements)
	requireWarnings(t, p.importFrom(t, renumbered), "imported.md: phase 2, FR-002, T002, T003")
	const kept = "\nphase 1 A +FR-001\n- T001 a FR-001 @1 +FR-001\n- T002-cart new @1 <T001"
	p.requireOutline(t, kept)

	p.remove(planning.ImportedFile, `- task T002 .*\n`)
	p.importFrom(t, renumbered)
	p.requireOutline(t, kept+"\n- T004 b FR-002 @1 <T002-cart")
}

func TestDeletingOneOfTwoAlikeOrAll(t *testing.T) {
	var p project
	source := files{"TODO.md": "- [ ] a\n- [ ] a\n"}.at(".")
	p.importFrom(t, source)
	p.remove(planning.BacklogFile, `- \[ \] TODO-1.*\n.*\n`)
	p.importFrom(t, source)
	p.requireOutline(t, "\n- TODO-2 a")
	p.files[planning.BacklogFile] = ""
	p.importFrom(t, source)
	p.requireOutline(t, "\n")
}

func TestATaskWithoutItsSourceNoteIsNotDeleted(t *testing.T) {
	var p project
	p.importFrom(t, files{"TODO.md": "- [ ] T1: a\n"}.at("."))
	p.files[planning.BacklogFile] = "- [ ] T1: reworded\n"
	p.importFrom(t, files{"TODO.md": "- [ ] T1: a\n- [ ] T2: b, after T1\n"}.at("."))
	p.requireOutline(t, "\n- T1 reworded\n- T2 b, after T1 <T1")
}

func TestAnImportWithNoRecordGetsOne(t *testing.T) {
	var p project
	source := files{"TODO.md": "- [ ] a\n- [ ] a\n- [ ] b\n"}.at(".")
	p.importFrom(t, source)
	want := p.files[planning.ImportedFile]
	delete(p.files, planning.ImportedFile)
	if got := p.importFrom(t, source).Files; len(got) != 1 || got[planning.ImportedFile] != want {
		t.Errorf("got %q, want only %q", got, want)
	}
}
