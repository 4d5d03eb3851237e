package project

import (
	"fmt"
	"slices"

	"kelix/loop/branch"
	"kelix/planning"
)

// Acceptance is the tests that wait for a phase's work: for each requirement, the files' texts by their own paths.
type Acceptance map[string]map[string]string

// Files returns those of all requirements.
func (a Acceptance) Files() map[string]string {
	all := map[string]string{}
	for _, files := range a {
		for path, text := range files {
			all[path] = text
		}
	}
	return all
}

// Acceptance returns the active phase's stored tests, as the owner has left them.
func (v *View) Acceptance() Acceptance {
	phase, waiting := v.Plan.Active, Acceptance{}
	if phase == nil || !v.Config.Proof.Acceptance {
		return nil
	}
	tests, _ := phase.ParseAcceptance(v.Files[planning.AcceptanceFile(phase.Phase)].Text) // the plan has its problems
	for _, test := range tests {
		if file, isStored := v.Files[test.StoredAt(phase.Phase)]; isStored && !test.IsOutdated {
			if waiting[test.Requirement] == nil {
				waiting[test.Requirement] = map[string]string{}
			}
			waiting[test.Requirement][test.Path] = file.Text
		}
	}
	return waiting
}

// AcceptanceRemovals returns the edits that take the stored tests away, once they are on the branch.
func (v *View) AcceptanceRemovals() (edits Edits) {
	for path := range v.Acceptance().Files() {
		edits = append(edits, branch.Edit{Name: planning.AcceptanceTest{Path: path}.StoredAt(v.Plan.Active.Phase)})
	}
	return edits
}

// ToBeTested returns the phase's requirements that the owner has not excused.
func ToBeTested(phase *planning.PhaseStatus) []planning.Requirement {
	return slices.DeleteFunc(slices.Clone(phase.Requirements), func(r planning.Requirement) bool { return r.NoProof })
}

// AwaitsTester reports whether a task may not start before its phase has acceptance tests.
func (v *View) AwaitsTester(task *planning.TaskStatus) bool {
	phase := v.Plan.Active
	return phase != nil && v.LacksTests(phase) && v.Ledger.Task(task).Candidate == nil && task.Proves() == nil && slices.Contains(phase.Unfinished(), task)
}

// LacksTests reports whether a phase is to have acceptance tests, and the tester has not run for it.
func (v *View) LacksTests(phase *planning.PhaseStatus) bool {
	if !v.Config.Proof.Acceptance || len(ToBeTested(phase)) == 0 {
		return false
	}
	_, hasRun := v.Files[planning.AcceptanceFile(phase.Phase)]
	return !hasRun
}

// IsTestersTurn reports whether a task that could run waits for that.
func (v *View) IsTestersTurn() bool {
	return v.Config.Proof.Acceptance && slices.ContainsFunc(v.Plan.Queue(nil), v.AwaitsTester)
}

// AcceptanceProblem says why only the owner can make the active phase's list fit to close it, or is "".
func (v *View) AcceptanceProblem() string {
	phase := v.Plan.Active
	if !v.Config.Proof.Acceptance {
		return ""
	}
	list := planning.AcceptanceFile(phase.Phase)
	tests, problems := phase.ParseAcceptance(v.Files[list].Text)
	if problems = planning.Errors(problems); len(problems) > 0 {
		return problems[0].String()
	}
	for _, test := range tests {
		if _, isStored := v.Files[test.StoredAt(phase.Phase)]; !isStored {
			return fmt.Sprintf("%s is missing; put it back, or remove its line from %s", planning.Path(test.StoredAt(phase.Phase)), planning.Path(list))
		}
		if test.IsOutdated {
			return fmt.Sprintf("%s was reworded after %s was written for it; see that the test still fits, and remove the comment from its line in %s", test.Requirement, test.Path, planning.Path(list))
		}
	}
	return ""
}
