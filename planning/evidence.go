package planning

import (
	"fmt"
	"slices"
)

// RequirementState says how far a requirement is from verified.
type RequirementState string

// The states of a requirement.
const (
	RequirementUncovered RequirementState = "uncovered"
	RequirementOpen      RequirementState = "open"
	RequirementClaimed   RequirementState = "claimed"
	RequirementChanged   RequirementState = "changed"
	RequirementVerified  RequirementState = "verified"
)

// RequirementStatus is a requirement with the work that covers it.
type RequirementStatus struct {
	Requirement
	State   RequirementState
	Tasks   []*TaskStatus
	Commits []string

	phase    *PhaseStatus
	receipts *Receipts
}

// assess sets the requirement's state, and returns the place in history of
// its newest evidence.
func (r *RequirementStatus) assess(receipts *Receipts) (newest int) {
	tasks := withoutProposed(r.Tasks)
	seen := map[string]bool{}
	cite := func(commit string, order int) {
		if newest = max(newest, order); !seen[commit] {
			seen[commit], r.Commits = true, append(r.Commits, commit)
		}
	}
	for _, task := range tasks {
		if task.State == Verified {
			cite(task.Commit, task.order)
		}
	}
	matching := receipts.allInEffect(kindRequirement, r.ID, Fingerprint(r.Text))
	for _, e := range matching {
		if e.detail == attestedDetail {
			cite(e.commit.hash, e.commit.order)
		}
	}
	switch verified, claimed := Count(tasks, Verified), Count(tasks, Claimed); {
	case len(r.Tasks) == 0:
		r.State = RequirementUncovered
	case len(tasks) == 0 || verified+claimed < len(tasks):
		r.State = RequirementOpen
	case claimed > 0:
		r.State = RequirementClaimed
	case len(matching) == 0:
		r.State = RequirementChanged
	default:
		r.State = RequirementVerified
	}
	return newest
}

// PassedChecks returns the requirement's own checks once its phase is closed,
// since the phase's receipt covers these very commands.
func (r *RequirementStatus) PassedChecks() []string {
	if r.phase == nil || r.phase.State != Closed {
		return nil
	}
	return r.Verify
}

// blocker returns what the evidence lacks that no agent will supply.
func (r *RequirementStatus) blocker() (Blocker, bool) {
	switch plan, verify := Command("plan --phase", r.phase.ID), Command("verify", r.ID); {
	case r.State == RequirementUncovered:
		return Blocker{
			Cause: r.ID + " has no task",
			Hint:  fmt.Sprintf(`run %s, or add one with "| phase: %s | req: %s" to %s`, plan, r.phase.ID, r.ID, Path(BacklogFile)), Command: plan,
		}, true
	case len(withoutProposed(r.Tasks)) == 0:
		return approvalBlocker(r.ID+" has only proposed tasks", r.Tasks...), true
	case r.State == RequirementChanged:
		return Blocker{
			Cause: r.ID + " has changed: no receipt matches its present text",
			Hint:  "add a task for the change, or vouch for it with " + verify, Command: verify,
		}, true
	}
	return Blocker{}, false
}

// Uncovered returns the phase's requirements that no task cites.
func (p *PhaseStatus) Uncovered() []*RequirementStatus {
	return slices.DeleteFunc(slices.Clone(p.Coverage), func(r *RequirementStatus) bool { return len(r.Tasks) > 0 })
}

// Commits returns all that hold work of a task, reopened or not, oldest first.
func (p *Plan) Commits(task *TaskStatus) (commits []string) {
	for _, e := range p.receipts.entries[receiptKey{kindTask, task.ID}] {
		isWork := e.state != wasReverted && e.detail != attestedDetail && (e.fingerprint == Fingerprint(task.Title) || e.commit.hash == task.Commit)
		if isWork && !slices.Contains(commits, e.commit.hash) {
			commits = append(commits, e.commit.hash)
		}
	}
	return commits
}

// Commits returns those of the plan's Commits for the task whose work no revert has taken out.
func (t *TaskStatus) Commits() []string {
	if t.State == Reverted {
		return nil
	}
	return slices.DeleteFunc(t.plan.Commits(t), func(commit string) bool {
		return slices.ContainsFunc(t.plan.receipts.commits[commit].entries, func(e *receiptEntry) bool {
			return e.id == t.ID && e.state == wasRevertedAndReopened && commit != t.Commit
		})
	})
}

// CommitsInOrder returns the commits of several tasks, each once, oldest first.
func (p *Plan) CommitsInOrder(tasks []*TaskStatus) (commits []string) {
	for _, task := range tasks {
		commits = append(commits, p.Commits(task)...)
	}
	slices.SortFunc(commits, func(a, b string) int { return p.receipts.commits[a].order - p.receipts.commits[b].order })
	return slices.Compact(commits)
}

// PhaseID returns the ID of the requirement's phase.
func (r *RequirementStatus) PhaseID() string { return r.phase.ID }
