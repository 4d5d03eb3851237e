package planning

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Grade says how much is known of a piece of work.
type Grade string

// The grades. Work that has not landed has none.
const (
	Proved   Grade = "proved"   // a test needs the change
	Checked  Grade = "checked"  // the checks passed, and no more is known
	Attested Grade = "attested" // the owner vouched for it
)

// Proof is the evidence for a change, a task or a requirement.
type Proof struct {
	Grade  Grade  `json:"grade"`
	Reason string `json:"reason"` // why it is not proved
	// Tests fail without the change, and pass with it.
	Tests []string `json:"tests"`
	// ChangedTests passed before the change, and with it fail, are skipped or are gone.
	ChangedTests []string `json:"changed_tests"`
	Mutants      Mutants  `json:"mutants"`
	// RenamedTests has the new names of tests that were only renamed or moved, by their old ones.
	RenamedTests map[string]string `json:"renamed_tests,omitempty"`
}

// Mutants is what the tests made of small faults in the changed lines.
type Mutants struct {
	Tried  int      `json:"tried"`
	Caught int      `json:"caught"`
	Missed []Mutant `json:"missed"`
}

// Mutant is one such fault.
type Mutant struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Change string `json:"change"`
}

func (m Mutant) String() string { return fmt.Sprintf("%s:%d: %s", m.File, m.Line, m.Change) }

// MarshalJSON writes no list as null.
func (p Proof) MarshalJSON() ([]byte, error) {
	type fields Proof
	p.Tests, p.ChangedTests = append([]string{}, p.Tests...), append([]string{}, p.ChangedTests...)
	p.Mutants.Missed = append([]Mutant{}, p.Mutants.Missed...)
	return json.Marshal(fields(p))
}

// String gives the grade, with the first tests or the reason.
func (p Proof) String() string {
	switch p.Grade {
	case Proved:
		return "proved by " + List(p.Tests)
	case Checked:
		return "checked: " + p.Reason
	default:
		return string(p.Grade)
	}
}

// These start the reasons for a change that leaves the program as it was.
const (
	NoCodeChanged  = "it changes no program code"
	NothingChanged = "it changes nothing"
)

const landedWithoutProof = "it landed while proof was off"

// Proof returns the evidence for a verified task, and for any other nil.
func (t *TaskStatus) Proof() *Proof {
	switch {
	case t.State != Verified || t.receipt == nil:
		return nil
	case t.Attested:
		return &Proof{Grade: Attested}
	}
	var own, earlier *Proof
	for _, stored := range t.receipts.proofs(t.ID, t.receipt.fingerprint) {
		if stored.commit.order <= t.order && stored.Grade == Proved {
			earlier = &stored.Proof
		}
		if stored.commit == t.receipt.commit {
			own = &stored.Proof
		}
	}
	if own == nil {
		return &Proof{Grade: Checked, Reason: landedWithoutProof}
	}
	// A task that was reopened is still shown by the tests of its earlier work, if it has changed neither them nor the code.
	if isProgramUnchanged(own.Reason) && earlier != nil {
		if left := slices.DeleteFunc(earlier.Tests, func(test string) bool { return slices.Contains(own.ChangedTests, test) }); len(left) > 0 {
			own.Grade, own.Reason, own.Tests, own.Mutants = Proved, "", left, earlier.Mutants
		}
	}
	return own
}

// ProvedRequirements lists, by a test's present name, the requirements that it proves, in the archive too.
func (p *Plan) ProvedRequirements() map[string][]string {
	proves := map[string][]string{}
	for _, phase := range slices.Concat(p.Phases, p.Archive().Phases) {
		for _, requirement := range phase.Coverage {
			for _, test := range requirement.Proof().Tests {
				proves[test] = append(proves[test], requirement.ID)
			}
		}
	}
	tasks := slices.Concat(p.Tasks, p.Archive().Tasks)
	slices.SortStableFunc(tasks, func(a, b *TaskStatus) int { return a.order - b.order })
	for _, task := range tasks {
		if proof := task.Proof(); proof != nil {
			for old, name := range proof.RenamedTests {
				proves[name] = append(proves[name], proves[old]...)
			}
		}
	}
	return proves
}
