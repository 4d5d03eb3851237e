package importer

import (
	"encoding/json"
	"os"
	"testing"

	"kelix/planning"
)

func TestRealPlans(t *testing.T) {
	const data = "../../../shared/data/plans"
	text, err := os.ReadFile(data + "/EXPECTED.json")
	if err != nil {
		t.Skip("the plans of real projects are not at " + data)
	}
	var expected map[string]json.RawMessage
	if err := json.Unmarshal(text, &expected); err != nil {
		t.Fatal(err)
	}
	delete(expected, "_definitions")
	type counts struct {
		Phases       int `json:"phases"`
		Requirements int `json:"requirement_ids"`
		Tasks        int `json:"tasks"`
		Ticked       int `json:"tasks_ticked"`
	}
	for name, raw := range expected {
		t.Run(name, func(t *testing.T) {
			var want counts
			if err := json.Unmarshal(raw, &want); err != nil {
				t.Fatal(err)
			}
			var p project
			p.importFrom(t, Location{Files: os.DirFS(data), Root: "repo", Path: name, Typed: name})
			plan := p.plan(t)
			got := counts{Phases: len(plan.Phases), Tasks: len(plan.Tasks), Ticked: planning.Count(plan.Tasks, planning.Claimed)}
			for _, phase := range plan.Phases {
				got.Requirements += len(phase.Requirements)
			}
			if want.Phases == 0 && want.Requirements > 0 {
				want.Phases = 1
			}
			if want.Tasks == 0 { // its finished phases imply tasks
				want.Tasks, want.Ticked = max(got.Tasks, want.Phases), got.Tasks
			}
			if got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
