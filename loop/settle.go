package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/prompt"
	"kelix/loop/remote"
	"kelix/loop/site"
	"kelix/planning"
)

// failure is an outcome that costs the task an attempt.
type failure struct {
	reason     string
	output     string
	transcript string
	free       bool  // the attempt was cut off, and does not count
	fault      error // ends the run, after a free one
	hopeless   bool  // another attempt would not help
	resumable  bool  // a consultation's next try finds what this one wrote

	// For a command that failed:
	step    event.Step
	command string
	exit    site.Exit
}

func (f *failure) Error() string { return f.reason }

// asFault is for a failure that turns out not to be the agent's.
func (f *failure) asFault() error {
	hint := "mend the command under [verify] setup, or what it needs"
	if f.exit.CannotRun() {
		hint = site.PathHint
	}
	return fault.New(fault.Setup, f.reason+", also without the agent's work", hint).With(f.output)
}

// settle records how an attempt ended, and returns an error if the run cannot
// go on.
func (a *attempt) settle(outcome error) error {
	outcome = a.acquit(outcome)
	defer a.pruneAfter(outcome)
	if failed, ok := errors.AsType[*failure](outcome); ok {
		if failed.free {
			return a.excuse(failed)
		}
		return a.charge(failed)
	}
	if asked, ok := errors.AsType[question](outcome); ok {
		return a.park(asked)
	}
	a.candidate.Overlap = nil
	if overlap, ok := errors.AsType[*branch.OverlapError](outcome); ok {
		a.report(event.Deferred{Task: a.task.ID, Reason: overlap.Error()})
		a.setAside[a.task.ID], a.candidate.Overlap = true, overlap.Paths
		return a.keep()
	}
	switch {
	case errors.Is(outcome, errHeld):
		return a.putAside()
	case errors.Is(outcome, remote.ErrLost):
		a.report(event.Deferred{Task: a.task.ID, Reason: outcome.Error()})
		return a.dropCandidate()
	case errors.Is(outcome, errConflict):
		return a.rerun()
	case outcome != nil && a.record.Candidate != nil:
		return cmp.Or(outcome, a.keep())
	}
	return outcome
}

// excuse ends an attempt that was cut off, and keeps what it had done.
func (a *attempt) excuse(failed *failure) error {
	a.report(event.Deferred{Task: a.task.ID, Reason: failed.reason})
	if a.worthResuming() {
		a.record.Changes = &a.candidate.Changes
		a.record.Reason = cmp.Or(a.record.Reason, "it was cut off before it had finished")
	}
	return cmp.Or(a.NoteTask(a.task, a.record), failed.fault)
}

// However an attempt ended, the next does not build on what a guard refuses.
func (a *attempt) worthResuming() bool { return a.candidate.Tree != "" && a.guard() == nil }

// charge counts a failed attempt, and keeps its changes without receipts.
func (a *attempt) charge(failed *failure) error {
	const longestReason, longestOutput, mostStrikes = 300, 6000, 9
	if slices.Contains(a.view.Config.Verify.Commands, failed.command) {
		a.reds++
	}
	report := event.AttemptFailed{
		Task: a.task.ID, Attempt: a.number(), Reason: planning.OneLine(a.Secrets.Scrub(failed.reason), longestReason), Claimed: a.claimed, Transcript: failed.transcript,
	}
	draft, err := a.draft(fmt.Sprintf("failed attempt %d", a.number()), report.Reason)
	if err != nil {
		return err
	}
	a.record.Failed, a.record.Hopeless, a.record.Changes = a.number(), failed.hopeless, nil
	a.record.Reason, a.record.Output = report.Reason, prompt.Excerpt(a.Secrets.Scrub(failed.output), longestOutput)
	if draft != "" {
		report.Ref = branch.RefName("attempts", a.task.ID, fmt.Sprintf("%d-%.8s", report.Attempt, draft))
		if err := a.Repo.SetRef(report.Ref, draft); err != nil {
			return err
		}
		if a.worthResuming() {
			a.record.Changes = &a.candidate.Changes
		}
	}
	strike := ledger.Strike{Reason: report.Reason, Output: prompt.Excerpt(a.record.Output, longestOutput/2), Commit: draft}
	a.record.Strikes = append(a.record.Strikes[max(0, len(a.record.Strikes)-mostStrikes):], strike)
	a.report(report)
	return a.dropCandidate()
}

// draft commits the candidate's changes for the record. It returns "" if there
// are none to keep.
func (a *attempt) draft(what, body string) (string, error) {
	if a.candidate.Tree == "" {
		return "", nil
	}
	changes, err := a.Repo.Changes(a.candidate.Base, a.candidate.Tree)
	if err != nil || len(changes) == 0 {
		return "", err
	}
	if leaks, err := a.leaks(changes); err != nil || len(leaks) > 0 {
		return "", err // nothing may keep a secret alive
	}
	message := planning.Message(a.Secrets.Scrub(fmt.Sprintf("%s, %s: %s", a.task.ID, what, a.task.Title)), body)
	return a.Repo.Draft(a.candidate.Tree, message, a.candidate.Base)
}

// keep saves the candidate for a later run, which then calls no agent.
func (a *attempt) keep() error {
	a.record.Candidate = &a.candidate
	if err := a.NoteTask(a.task, a.record); err != nil {
		return err
	}
	// A commit whose receipts run ahead of its review is not one to leave about.
	if review := a.candidate.Review; a.candidate.Commit != "" && a.candidate.Passed != "" && (a.level() < planning.L2 || review.Approved || review.Accepted && a.level() == planning.L2) {
		return a.Repo.SetRef(a.CandidateRef(a.task), a.candidate.Commit)
	}
	draft, err := a.draft("not yet landed", a.candidate.Summary)
	if err != nil {
		return err
	}
	return a.Repo.SetRef(a.CandidateRef(a.task), draft)
}

func (a *attempt) dropCandidate() error {
	a.record.Candidate = nil
	if err := a.NoteTask(a.task, a.record); err != nil {
		return err
	}
	return a.Repo.SetRef(a.CandidateRef(a.task), "")
}
