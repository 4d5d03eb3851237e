package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/planning"
)

// ConsultTries is how often a role may give what cannot be used.
const ConsultTries = 3

// RequireShown refuses a decision on a change that is not the one which the
// owner names, or else last looked at. After a rejection they have to look again.
func (v *View) RequireShown(task *planning.TaskStatus, change string) error {
	if shown := cmp.Or(change, v.Ledger.Task(task).Shown); shown != "" && shown != ChangeID(v.Held(task)) {
		return fault.New(fault.Owner, fmt.Sprintf("%s is no longer held as change %s, the one that was shown", task.ID, planning.OneLine(shown, 40)),
			"look again with "+planning.Command("log", task.ID)+" --diff")
	}
	if record := v.Ledger.Task(task); record.Rejected != "" && change == "" && record.Shown == "" {
		return fault.New(fault.Owner, fmt.Sprintf("you rejected the last change of %s, and have not looked at the new one, %s", task.ID, ChangeID(v.Held(task))),
			"look at it with "+planning.Command("log", task.ID)+" --diff")
	}
	return nil
}

// RejectedReason is what the next attempt is told of a rejection.
const RejectedReason = "the owner has rejected the change"

// AwaitsOwner reports whether nothing but an approval can take a candidate further.
func AwaitsOwner(level planning.Level, review ledger.Review) bool {
	isOwners := level == planning.L3 || review.ChangesProof != ""
	return !review.Approved && (isOwners && review.Accepted || review.Refused != "" || level >= planning.L2 && review.Unusable >= ConsultTries)
}

// HoldReason says why a change waits for the owner.
func HoldReason(review ledger.Review) string {
	reason := fmt.Sprintf("it has passed its checks, but %d reviewer runs gave no verdict", ConsultTries)
	if review.Accepted {
		reason = "it has passed its checks and its review"
	} else if review.Refused != "" {
		reason = "the reviewer asks for rework: " + review.Refused
	}
	return strings.TrimPrefix(review.ChangesProof+"; "+reason, "; ")
}

// Held returns the candidate that waits for the owner's approval, or nil.
func (v *View) Held(task *planning.TaskStatus) *ledger.Candidate {
	if task.State != planning.Ready && task.State != planning.Waiting {
		return nil
	}
	record := v.Ledger.Task(task)
	if c := record.Candidate; c != nil && c.Review.Held && AwaitsOwner(v.Level(task, record), c.Review) {
		return c
	}
	return nil
}

// IsHeld reports whether the task has such a candidate.
func (v *View) IsHeld(task *planning.TaskStatus) bool { return v.Held(task) != nil }

// HoldBlocker tells the owner of a held change.
func HoldBlocker(task *planning.TaskStatus, held *ledger.Candidate) planning.Blocker {
	approve := planning.Command("approve", task.ID)
	hint := fmt.Sprintf(`see %s --diff, then run %s, or %s "why"`, planning.Command("log", task.ID), approve, planning.Command("reject", task.ID))
	if !held.Review.Accepted {
		hint += "; kelix resume asks the reviewer again"
	}
	return planning.Blocker{Kind: planning.IsHeld, Task: task.ID, Cause: fmt.Sprintf("%s is held as change %s: %s", task.ID, ChangeID(held), HoldReason(held.Review)), Hint: hint, Command: approve}
}

// ChangeID names a held change. It is not replayed while it is held.
func ChangeID(held *ledger.Candidate) string {
	const length = 10
	if held == nil {
		return ""
	}
	return Digest(held.Base, held.Tree, held.Brief)[:length]
}

// StateOf returns a task's state as the owner is told it, which the ledger has a part in.
func (v *View) StateOf(task *planning.TaskStatus, running bool) planning.TaskState {
	switch {
	case len(v.overlap(task)) > 0 || v.IsHeld(task) || v.IsOffered(task):
		return planning.Held
	case running && task.State == planning.Ready && slices.Contains(v.Ledger.Running, task.ID):
		return planning.Running
	}
	return task.State
}

// Level returns the review that a task needs, which an attempt may have raised.
func (v *View) Level(task *planning.TaskStatus, record ledger.Task) planning.Level {
	level := task.Level(v.Config.Review.Level)
	if len(record.Raised) > 0 {
		return max(level, planning.L2)
	}
	return level
}
