package overview

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/project"
	"kelix/planning"
)

// isGraded reports whether grades say anything. Where proof is off and always was, all
// work is only checked, and the views for people do not repeat that on each line.
func isGraded(v *project.View) bool { return v.Config.Proof.IsOn() || v.Plan.HasProof() }

// Grades counts the verified tasks, as in "2 proved, 1 checked". It is "" unless they are graded.
func (s Status) Grades() string {
	if !s.Graded {
		return ""
	}
	counts := map[planning.Grade]int{}
	for _, task := range s.Tasks {
		if task.Proof != nil {
			counts[task.Proof.Grade]++
		}
	}
	var parts []string
	for _, grade := range []planning.Grade{planning.Proved, planning.Checked, planning.Attested} {
		if counts[grade] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[grade], grade))
		}
	}
	return strings.Join(parts, ", ")
}

// TaskProof is the evidence for a task's work, which has landed or is held.
type TaskProof struct {
	Task  string
	Proof *planning.Proof // nil if it has no such work, or that is not graded
	Held  string          // why the work waits for the owner, if it does
	// Reasons are those for a look at it that the proof does not give.
	Reasons []string
}

// ProofOf reads that for a task of the backlog or the archive, and is empty for any other reference.
func ProofOf(p *project.Project, reference string) (TaskProof, error) {
	v, err := p.Read()
	if err != nil {
		return TaskProof{}, err
	}
	task := taskAnywhere(v, reference)
	if task == nil {
		return TaskProof{}, nil
	}
	found := TaskProof{Task: task.ID, Reasons: planning.Reasons(slices.DeleteFunc(concernsOf(p, v, task), planning.Concern.IsOfProof))}
	if held := v.Held(task); held != nil && isGraded(v) {
		found.Proof, found.Held = held.Proof, project.HoldReason(held.Review)
	} else if isGraded(v) {
		found.Proof = task.Proof()
	}
	return found, nil
}
