package attempt

import (
	"fmt"

	"kelix/loop/event"
	"kelix/loop/internal/outcome"
	"kelix/planning"
)

// keep saves the candidate for a later run, which then calls no agent.
func (r Recorder) keep(a *Attempt) (err error) {
	a.Record.Candidate = &a.candidate
	if err := noteRecord(r.Ledger, a); err != nil {
		return err
	}
	// A commit whose receipts run ahead of its review is not one to leave about.
	commit, review := a.candidate.Commit, a.candidate.Review
	isReviewed := a.level() < planning.L2 || review.Approved || review.Accepted && !a.awaitsOwner()
	if commit == "" || a.candidate.Passed == "" || !isReviewed || a.awaitsProof() {
		if commit, err = r.draft(a, "not yet landed", a.candidate.Summary); err != nil {
			return err
		}
	}
	return r.Repo.SetRef(a.CandidateRef, commit)
}

// hold keeps a candidate that waits for the owner.
func (r Recorder) hold(a *Attempt, held *outcome.Failure) error {
	if err := r.keep(a); err != nil {
		return err
	}
	change, err := r.Repo.Ref(a.CandidateRef)
	r.Log.Report(event.Held{Task: a.Task.ID, Reason: held.Reason, Change: change})
	return err
}

func (r Recorder) dropCandidate(a *Attempt) error {
	a.Record.Candidate = nil
	if err := noteRecord(r.Ledger, a); err != nil {
		return err
	}
	return r.Repo.SetRef(a.CandidateRef, "")
}

// draft commits the candidate's changes for the record. It returns "" if there
// are none to keep.
func (r Recorder) draft(a *Attempt, what, body string) (string, error) {
	if a.candidate.Tree == "" {
		return "", nil
	}
	changes, err := r.Repo.Changes(a.candidate.Base, a.candidate.Tree)
	if err != nil || len(changes) == 0 {
		return "", err
	}
	if leaks, err := r.Guard.leaks(a, changes); err != nil || len(leaks) > 0 {
		return "", err // nothing may keep a secret alive
	}
	message := planning.Message(r.Log.Secrets.Scrub(fmt.Sprintf("%s, %s: %s", a.Task.ID, what, a.Task.Title)), body)
	return r.Repo.Draft(a.candidate.Tree, message, a.candidate.Base)
}
