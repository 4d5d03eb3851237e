package project

import (
	"maps"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/ledger"
	"kelix/planning"
)

// SendBack cancels the receipts of verified tasks and tells each why. It
// returns their IDs.
func (p *Project) SendBack(subject string, choose func(*View) []planning.Reopening) (ids []string, err error) {
	_, err = p.Update(func(v *View) (branch.Change, error) {
		reopenings := choose(v)
		if ids = nil; len(reopenings) == 0 {
			return branch.Change{}, nil
		}
		backlog, tasks := v.Plan.WithSentBack(reopenings)
		ids = planning.IDs(tasks)
		trailers := planning.ReopenTrailers(tasks)
		for _, reopening := range reopenings {
			trailers = append(trailers, linesOf(reopening.Notes)...)
		}
		change := v.PlanCommit(subject, trailers...)
		change.Backlog, change.State = backlog, ""
		return change, p.Reconcile(v, true)
	})
	return ids, err
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// UpdateSubject is that of a plan commit with nothing special to say.
const UpdateSubject = "update the plan"

// Reconcile brings the ledger in line with the view, before the plan is
// written. A run can die at any point, so a landing is entered here, from its
// receipt, and nowhere else.
func (p *Project) Reconcile(v *View, writing bool) error {
	given := v.Plan.GivenIDs()
	breakerCleared := v.Ledger.Breaker != nil && v.Breaker == nil
	landed := slices.DeleteFunc(slices.Clone(v.Plan.Tasks), func(task *planning.TaskStatus) bool {
		return task.State != planning.Verified || v.Ledger.Tasks[task.ID].Candidate == nil
	})
	if len(landed) == 0 && !breakerCleared && (!writing || v.Ledger.Uncommitted) && maps.EqualFunc(given, v.Ledger.GivenIDs, slices.Equal) {
		return nil
	}
	for _, task := range landed {
		if err := p.Repo.SetRef(p.CandidateRef(task), ""); err != nil {
			return err
		}
	}
	return p.Note(func(l *ledger.Ledger) {
		l.GivenIDs, l.Uncommitted = given, l.Uncommitted || writing
		if breakerCleared {
			l.Breaker, l.BlockedInARow = nil, nil
		}
		for _, task := range landed {
			if record := l.Tasks[task.ID]; record.Candidate != nil && (len(record.Candidate.Lessons) > 0 || record.Upheaval != "") {
				l.Landings = append(l.Landings, ledger.Landing{Task: task.ID, Lessons: record.Candidate.Lessons, Upheaval: record.Upheaval})
			}
			l.Set(task, ledger.Task{Failed: l.Task(task).Failed, Settled: true})
			l.BlockedInARow = nil
		}
		v.Ledger = *l
	})
}

// CandidateRef names the ref that keeps a candidate from git gc.
func (p *Project) CandidateRef(task *planning.TaskStatus) string {
	return branch.RefName("candidates", p.Branch.Name, task.ID)
}
