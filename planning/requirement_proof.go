package planning

import (
	"fmt"
	"slices"
	"strings"
)

// Proof returns the evidence for the requirement: that of its tasks, and of its own checks.
func (r *RequirementStatus) Proof() Proof {
	var proof Proof
	var reasons []string
	newest := 0
	matching := r.receipts.allInEffect(kindRequirement, r.ID, Fingerprint(r.Text))
	for _, task := range slices.SortedStableFunc(slices.Values(r.Tasks), func(a, b *TaskStatus) int { return a.order - b.order }) {
		own := task.Proof()
		if own == nil {
			continue
		}
		newest = max(newest, task.order)
		proof.ChangedTests = appendNew(proof.ChangedTests, own.ChangedTests)
		// A test that a later task has changed counts again only if it proves that task.
		if proof.Tests = slices.DeleteFunc(proof.Tests, func(test string) bool { return slices.Contains(own.ChangedTests, test) }); len(proof.Tests) == 0 {
			proof.Grade = ""
		}
		switch {
		case !slices.ContainsFunc(matching, func(e *receiptEntry) bool { return e.commit == task.receipt.commit }):
			reasons = append(reasons, task.ID+" landed before the requirement had this text")
		case own.Grade == Proved:
			proof.add(*own)
		default:
			reasons = append(reasons, task.ID+": "+own.Reason)
		}
	}
	if stored := r.receipts.proofs(r.ID, Fingerprint(r.Text)); len(stored) > 0 && len(reasons)+len(proof.Tests) > 0 {
		if last := stored[len(stored)-1]; last.Grade == Proved && last.commit.order >= newest {
			proof.Mutants = Mutants{} // those at the gate are of all of its work
			proof.add(last.Proof)
		}
	}
	switch {
	case proof.Grade == Proved:
	case slices.ContainsFunc(matching, func(e *receiptEntry) bool { return e.detail == attestedDetail }):
		proof.Grade = Attested
	case len(reasons) == 0:
		proof.Reason = "none of its work has landed"
	case r.NoProof:
		proof.Grade, proof.Reason = Checked, "the roadmap says proof: none"
	default:
		proof.Grade, proof.Reason = Checked, List(reasons)
	}
	return proof
}

func (p *Proof) add(other Proof) {
	p.Grade, p.Tests = Proved, appendNew(p.Tests, other.Tests)
	p.Mutants = Mutants{p.Mutants.Tried + other.Mutants.Tried, p.Mutants.Caught + other.Mutants.Caught, slices.Concat(p.Mutants.Missed, other.Mutants.Missed)}
}

func appendNew(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// LacksProof reports whether the requirement has work that is only checked, and no excuse for that.
func (r *RequirementStatus) LacksProof() bool { return !r.NoProof && r.Proof().Grade == Checked }

// Unproved returns the phase's requirements that lack proof.
func (p *PhaseStatus) Unproved() []*RequirementStatus {
	return slices.DeleteFunc(slices.Clone(p.Coverage), func(r *RequirementStatus) bool { return !r.LacksProof() })
}

// ProofBlocker tells the owner of a requirement that lacks proof.
func (r *RequirementStatus) ProofBlocker() Blocker {
	const longestReason = 300
	verify := Command("verify", r.ID)
	return Blocker{
		Kind: IsGate, Cause: fmt.Sprintf("%s is checked, but not proved (%s)", r.ID, OneLine(r.Proof().Reason, longestReason)), Command: verify,
		Hint: fmt.Sprintf(`add a task with "| req: %s" that writes its test, vouch for it with %s, or put "proof: none" below %s:%d`, r.ID, verify, Path(RoadmapFile), r.Line),
	}
}

// HadProofTask reports whether a task was ever added to prove the requirement.
func (r *RequirementStatus) HadProofTask() bool {
	return slices.ContainsFunc(r.Tasks, func(t *TaskStatus) bool { return t.Proves() == r }) ||
		slices.ContainsFunc(r.receipts.allInEffect(kindProof, r.ID, Fingerprint(r.Text)), func(e *receiptEntry) bool { return e.detail == askedWord })
}

func (r *RequirementStatus) proofTitle() string { return "prove " + r.ID + " with a test" }

// ProofTaskText returns the text of that task.
func (r *RequirementStatus) ProofTaskText(id string) string {
	return fmt.Sprintf("%s: %s | phase: %s | req: %s | by: kelix\ndetails: its work has landed, but no test shows it. Write one that fails without that work, and mend the work if it falls short.",
		id, r.proofTitle(), r.phase.ID, r.ID)
}

// Proves returns the requirement that the task was added to prove, or nil.
func (t *TaskStatus) Proves() *RequirementStatus {
	if t.ByRunner && len(t.Requirements) == 1 && t.Title == t.Requirements[0].proofTitle() {
		return t.Requirements[0]
	}
	return nil
}

// Work returns the commits that hold the requirement's work, oldest first.
func (p *Plan) Work(r *RequirementStatus) (commits []string) {
	for _, task := range r.Tasks {
		commits = appendNew(commits, p.Commits(task))
	}
	slices.SortFunc(commits, func(a, b string) int { return p.receipts.commits[a].order - p.receipts.commits[b].order })
	return commits
}

const noProof = "none"

// isNoProofNote tells the note "proof: none" from prose that starts alike.
func isNoProofNote(key, text string) bool {
	word, _, _ := strings.Cut(text, " ")
	return key == "proof" && strings.EqualFold(strings.Trim(word, "`*\"'.,;"), noProof)
}

func hasNoProofNote(notes []note) bool {
	return slices.ContainsFunc(notes, func(n note) bool { return isNoProofNote(n.key, n.text) })
}

// ClosedWithChecks returns the requirements of closed phases that have checks of their own.
func (p *Plan) ClosedWithChecks() (requirements []*RequirementStatus) {
	for _, phase := range p.Phases {
		for _, requirement := range phase.Coverage {
			if len(requirement.PassedChecks()) > 0 {
				requirements = append(requirements, requirement)
			}
		}
	}
	return requirements
}

// setAsideProofTasks takes the tasks for proposed ones whose requirement has since been proved, attested or excused.
func (p *Plan) setAsideProofTasks() {
	for _, task := range p.Tasks {
		if r := task.Proves(); r != nil && (task.State == Ready || task.State == Blocked) && !r.LacksProof() && r.Proof().Grade != "" {
			task.State = Proposed
		}
	}
}
