package report

import (
	"fmt"
	"slices"

	"kelix/loop/overview"
	"kelix/planning"
)

const (
	evidenceHead = "Evidence"
	gradesLegend = "Proved means that the named tests fail without the work, and pass with it. Checked means only that the checks passed."
)

// withoutEvidence takes that column out of a page whose work is not graded.
func (p Page) withoutEvidence() Page {
	for n, section := range p.Sections {
		if at := slices.Index(section.Head, evidenceHead); at >= 0 {
			p.Sections[n].Head = slices.Delete(section.Head, at, at+1)
			for i, row := range section.Rows {
				section.Rows[i] = slices.Delete(row, at, at+1)
			}
		}
	}
	return p
}

// proofCell is empty for nil.
func proofCell(proof *planning.Proof) (c Cell) {
	if proof == nil || proof.Grade == "" {
		return c
	}
	if c = text("%s", proof); proof.Grade == planning.Proved {
		c = namesCell("proved by", proof.Tests)
	}
	c.Grade = proof.Grade
	return c
}

func namesCell(words string, names []string) Cell {
	const most = 10
	c := text("%s", words)
	if len(names) > most {
		c = text("%s these and %d more:", words, len(names)-most)
	}
	c.Code, c.Names = code(names[:min(most, len(names))]...).Code, true
	return c
}

// ownProof returns what proves a requirement besides its tasks' tests, or nil.
func ownProof(traced overview.Traced) *planning.Proof {
	ofTasks := map[string]bool{}
	for _, task := range traced.Tasks {
		if task.Proof != nil {
			for _, test := range task.Proof.Tests {
				ofTasks[test] = true
			}
		}
	}
	tests := slices.DeleteFunc(slices.Clone(traced.Proof.Tests), func(test string) bool { return ofTasks[test] })
	if len(tests) == 0 {
		return nil
	}
	return &planning.Proof{Grade: planning.Proved, Tests: tests}
}

// DoubtsTitle heads the section with what a grade does not tell.
const DoubtsTitle = "Changed tests and missed mutants"

// doubtsSection has each task once. Changed tests come first, since they matter more.
func doubtsSection(tasks []overview.Evidence) Section {
	s := Section{Title: DoubtsTitle, Head: []string{"Task", "What"}}
	seen := map[string]bool{}
	var mutantRows [][]Cell
	for _, task := range tasks {
		if task.Proof == nil || seen[task.Task] {
			continue
		}
		seen[task.Task] = true
		if changed := task.Proof.ChangedTests; len(changed) > 0 {
			s.Rows = append(s.Rows, []Cell{text("%s", task.Task), namesCell("changed the tests", changed)})
		}
		var missed []string
		for _, mutant := range task.Proof.Mutants.Missed {
			missed = append(missed, mutant.String())
		}
		if mutants := task.Proof.Mutants; len(missed) > 0 {
			mutantRows = append(mutantRows, []Cell{text("%s", task.Task), namesCell(fmt.Sprintf("its tests caught %d of %d, and missed", mutants.Caught, mutants.Tried), missed)})
		}
	}
	s.Rows = append(s.Rows, mutantRows...)
	return s
}
