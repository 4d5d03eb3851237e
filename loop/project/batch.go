package project

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/ledger"
	"kelix/planning"
)

// Key is what the ledger has the batch under.
func (b Batch) Key() string {
	if b.Phase == nil {
		return ""
	}
	return b.Phase.ID
}

func (b Batch) Name() string {
	if b.Phase == nil {
		return planning.List(planning.IDs(b.Tasks))
	}
	return "phase " + b.Phase.ID
}

// AwaitsOwner reports whether no further reviewer is asked.
func (b Batch) AwaitsOwner() bool {
	return b.Rounds.Unusable >= ConsultTries || b.Rounds.Findings != ""
}

// IsDue reports whether a reviewer should run.
func (b Batch) IsDue() bool { return len(b.Tasks) > 0 && !b.AwaitsOwner() }

// Blocker tells the owner of a batch that awaits them.
func (b Batch) Blocker() planning.Blocker {
	cause := fmt.Sprintf("the review of %s has no verdict after %d runs", b.Name(), ConsultTries)
	if b.Rounds.Findings != "" {
		cause = fmt.Sprintf("after %d rounds of rework, the reviewer still refuses %s: %s", MostReworks, b.Name(), b.Rounds.Findings)
	}
	approve := planning.Command("approve", cmp.Or(b.Key(), b.Tasks[0].ID))
	return planning.Blocker{Kind: planning.IsReview, Task: b.Tasks[0].ID, Cause: cause, Hint: "see kelix log reviewer; take the work as it is with " + approve + ", or ask again with kelix resume", Command: approve}
}

// Checked keeps the checks' output, so that they do not run again on every tick
// on which the reviewer cannot.
func (b Batch) Checked(circumstances, output string) Batch {
	if b.Rounds.Passed != circumstances {
		b.Rounds.Verified = ""
	}
	b.Rounds.Passed, b.Rounds.Checked = circumstances, output
	return b
}

// MostReworks is how often landed work is sent back before it waits for the owner.
const MostReworks = 3

// Batch is landed work that waits for its review: a phase's, or that of the
// tasks in none.
type Batch struct {
	Phase  *planning.PhaseStatus
	Tasks  []*planning.TaskStatus
	Rounds ledger.Rounds
}

// Batch returns the unreviewed work of a phase, or with nil of none.
func (v *View) Batch(phase *planning.PhaseStatus) Batch {
	b := Batch{Phase: phase, Tasks: v.Plan.Unreviewed(phase, v.Config.Review.Level)}
	if len(b.Tasks) == 0 {
		return b
	}
	if b.Rounds = v.Ledger.Reviews[b.Key()]; b.Rounds.Of != v.digestOf(b) {
		b.Rounds = ledger.Rounds{Reworks: b.Rounds.Reworks, Of: v.digestOf(b)}
	}
	return b
}

func (v *View) digestOf(b Batch) string {
	parts := []string{v.Config.Source}
	for _, task := range b.Tasks {
		parts = append(parts, task.Commit)
	}
	return Digest(parts...)
}

// SplitBatch takes some tasks out of a batch. The rest goes on with its rounds.
func (v *View) SplitBatch(b Batch, tasks []*planning.TaskStatus) (part, rest Batch) {
	part, rest = Batch{Phase: b.Phase}, Batch{Phase: b.Phase, Rounds: b.Rounds}
	for _, task := range b.Tasks {
		if slices.Contains(tasks, task) {
			part.Tasks = append(part.Tasks, task)
		} else {
			rest.Tasks = append(rest.Tasks, task)
		}
	}
	rest.Rounds.Of = v.digestOf(rest)
	return part, rest
}

// Stuck returns the reviews that only the owner can end.
func (v *View) Stuck() (batches []Batch) {
	for _, key := range slices.Sorted(maps.Keys(v.Ledger.Reviews)) {
		phase := v.Plan.Phase(key)
		if b := v.Batch(phase); b.AwaitsOwner() && (key == "" || phase != nil && phase.Complete) {
			batches = append(batches, b)
		}
	}
	return batches
}

// CloseBatch commits the receipts of a review, for the very work that it saw.
func (p *Project) CloseBatch(b Batch, review planning.Review) error {
	_, err := p.Update(func(now *View) (branch.Change, error) {
		same := slices.DeleteFunc(slices.Clone(b.Tasks), func(task *planning.TaskStatus) bool {
			still := now.Plan.Task(task.ID)
			return still == nil || still.Commit != task.Commit
		})
		if len(same) == 0 {
			return branch.Change{}, nil
		}
		trailers := append(planning.ReviewTrailers(review, same...), linesOf(b.Rounds.Notes)...)
		return now.PlanCommit("record the review of "+b.Name(), trailers...), p.Reconcile(now, true)
	})
	if err != nil {
		return err
	}
	return p.Note(func(l *ledger.Ledger) { l.SetRounds(b.Key(), ledger.Rounds{}) })
}
