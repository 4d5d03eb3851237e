package importer

import "testing"

func TestNoRequirementIsDroppedSilently(t *testing.T) {
	for name, test := range map[string]struct {
		source  files
		want    string
		remarks []string
	}{
		"Spec Kit": {files{
			"specs/001-a/tasks.md": "## Phase 1: A\n- [ ] T001 a (NFR-1, SEC-02)\n",
			"specs/001-a/spec.md": "## Requirements\n- **FR-001**: a\n- SEC-02: b\n- PERF3: c\n- FR-001: another\n### Legal requirements\n- no cookies\n" +
				"## Quality\n- NFR-1: d\n## Success Criteria\n- **SC-001**: e\n",
		}, "\nphase 1 A +SEC-02 +NFR-1 +FR-001\n- T001 a (NFR-1, SEC-02) @1 +NFR-1,SEC-02", []string{"need: PERF3, SC-001, the second FR-001, the list under \"Legal requirements\""}},
		"Kiro": {files{
			".kiro/specs/a/tasks.md":        "- [ ] 1. a\n  - _Requirements: NFR-1, 2.1_\n",
			".kiro/specs/a/requirements.md": "### Requirement 1: a\n### Requirement 2: b\n1. c\n### NFR-1: fast\n### Non-Functional Requirement 2\n1. safe\n",
		}, "\nphase a a +REQ-2 +NFR-1 +REQ-1\n- 1 a @a +NFR-1,REQ-2", []string{`"Non-Functional Requirement 2"`}},
		"GSD": {files{
			".planning/ROADMAP.md":      "### Phase 1: a\n**Requirements**: A-01\n- [ ] 01-01: c\n",
			".planning/REQUIREMENTS.md": "- [ ] **A-01**: d\n\n| NFR-1 | fast |\n",
		}, "\nphase 1 a +A-01\n- 01-01 c @1 +A-01", []string{"need: NFR-1"}},
		"Ralph":   {files{"prd.json": `{"stories": [{"id": "S1", "title": "a"}], "nonFunctionalRequirements": ["NFR-1: fast"]}`}, "\n- S1 a", []string{`"nonFunctionalRequirements", NFR-1`}},
		"ralphex": {files{"docs/plans/x.md": "- NFR-1: fast\n### Task 1: a\n- [ ] one\n"}, "\n- x-1 a", []string{"need: NFR-1"}},
	} {
		t.Run(name, func(t *testing.T) {
			var p project
			requireWarnings(t, p.importFrom(t, test.source.at(".")), test.remarks...)
			p.requireOutline(t, test.want)
		})
	}
}
