package attempt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kelix/internal/shortage"
	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/guard"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/runlog"
	"kelix/loop/ledger"
	"kelix/loop/prompt"
	"kelix/planning"
)

// Ledger is the branch's.
type Ledger interface {
	Note(update func(*ledger.Ledger)) error
}

func noteRecord(l Ledger, a *Attempt) error {
	return l.Note(func(l *ledger.Ledger) { l.Set(a.Task, a.Record) })
}

// Recorder enters how an attempt has ended, and keeps what the next one goes on from.
type Recorder struct {
	Repo interface {
		Changes(from, to string) ([]guard.Change, error)
		Diff(treeishes ...string) (string, error)
		Draft(tree, message string, parents ...string) (string, error)
		Ref(name string) (string, error)
		SetRef(name, hash string) error
	}
	Ledger  Ledger
	Guard   Guard
	Machine interface{ Room() error }
	Log     runlog.Log
}

// Result is what the scheduler has to know of an attempt.
type Result struct {
	Failure *outcome.Failure // nil if the task has landed
	// FailedProjectCheck is set if the attempt was charged for one of the project's own checks.
	FailedProjectCheck bool
	// WasNoWork is set if the agent was lost or limited, so that the cap on iterations does not count it.
	WasNoWork bool
	// HasCalled is set if an executor ran, and QuickFailure if that failed at once, with no change.
	HasCalled    bool
	QuickFailure *ledger.QuickFailure
	Err          error // ends the run, unless it is the loss of a site
}

const longestOutput = 6000

func (r Recorder) finish(a *Attempt, err error) Result {
	leftOut := r.reportLeftOut(a)
	if err == nil {
		return Result{}
	}
	failed := outcome.Of(err)
	r.blameMachine(a, failed)
	failed.Output = leftOut + failed.Output
	if failed.Ending.Count(&a.Record) {
		return Result{Failure: failed, FailedProjectCheck: slices.Contains(a.View.Config.Verify.Commands, failed.Command), Err: r.charge(a, failed)}
	}
	wasNoWork := a.Record.Candidate == nil && (failed.Ending == outcome.Limited || outcome.IsSiteLost(failed.Fault))
	return Result{Failure: failed, WasNoWork: wasNoWork, Err: r.recordFreeEnding(a, failed)}
}

// blameMachine makes a failure on a full or read-only disk, or for want of processes, the machine's.
func (r Recorder) blameMachine(a *Attempt, failed *outcome.Failure) {
	if failed.Ending != outcome.Failed && failed.Ending != outcome.Hopeless {
		return
	}
	switch noRoom, noFork := cmp.Or(r.Machine.Room(), failed.Fault), shortage.OfShell(failed.Output); {
	case noRoom != nil && a.Record.Candidate != nil: // the work is stored, so the next run costs nothing
		failed.Ending, failed.Fault = outcome.Interrupted, noRoom
	case noRoom != nil:
		failed.Ending, failed.Fault = outcome.MachineFault, noRoom
	case noFork != nil:
		failed.Ending, failed.Fault = outcome.MachineFault, noFork
	}
}

// recordFreeEnding ends an attempt that costs its task nothing.
func (r Recorder) recordFreeEnding(a *Attempt, failed *outcome.Failure) error {
	deferred := event.Deferred{Task: a.Task.ID, Reason: failed.Reason}
	switch a.candidate.Overlap = nil; {
	case failed.Ending == outcome.Conflict:
		return r.runAgain(a, failed)
	case failed.Ending == outcome.ClaimLost:
		r.Log.Report(deferred)
		return r.dropCandidate(a)
	case failed.Ending == outcome.Overlaps:
		overlap, _ := errors.AsType[*branch.OverlapError](failed.Fault) // the ending says so
		r.Log.Report(deferred)
		a.candidate.Overlap = overlap.Paths
		return r.keep(a)
	case failed.Ending == outcome.Held:
		return r.hold(a, failed)
	case a.Record.Candidate != nil:
		return cmp.Or(failed.Fault, r.keep(a))
	case failed.Ending == outcome.Interrupted:
		return failed.Fault
	case failed.Ending == outcome.Asked:
		if r.keepChanges(a) {
			a.Record.Reason, a.Record.Output = "it stopped to ask the question in the task's notes", ""
		}
	case failed.Ending != outcome.AgentLost:
		if r.Log.Report(deferred); r.keepChanges(a) {
			a.Record.Reason = cmp.Or(a.Record.Reason, "it was cut off before it had finished")
		}
	}
	return cmp.Or(noteRecord(r.Ledger, a), failed.Fault)
}

// keepChanges has the next attempt start from this one's changes. However an attempt
// ended, the next does not build on what a guard refuses.
func (r Recorder) keepChanges(a *Attempt) (isKept bool) {
	if a.candidate.Tree == "" {
		return false
	}
	if _, err := r.Guard.allowedChanges(a); err != nil {
		return false
	}
	a.Record.Changes = &a.candidate.Changes
	return true
}

// charge counts a failed attempt, and keeps its changes without receipts.
func (r Recorder) charge(a *Attempt, failed *outcome.Failure) error {
	const longestReason, mostStrikes = 300, 9
	report := event.AttemptFailed{Task: a.Task.ID, Attempt: a.Number(), Reason: r.Log.Line(failed.Reason, longestReason), Claimed: a.isClaimed, Transcript: failed.Transcript}
	draft, err := r.draft(a, fmt.Sprintf("failed attempt %d", a.Number()), report.Reason)
	if err != nil {
		return err
	}
	record := &a.Record
	record.Failed, record.Hopeless, record.Changes = a.Number(), failed.Ending == outcome.Hopeless, nil
	record.Reason, record.Output = report.Reason, r.outputOf(failed)
	if draft != "" {
		report.Ref = branch.RefName("attempts", a.Task.ID, fmt.Sprintf("%d-%.8s", report.Attempt, draft))
		if err := r.Repo.SetRef(report.Ref, draft); err != nil {
			return err
		}
		r.keepChanges(a)
	}
	strike := ledger.Strike{Reason: report.Reason, Output: prompt.Excerpt(record.Output, longestOutput/2), Commit: draft, Transcript: failed.Transcript}
	record.Strikes = append(record.Strikes[max(0, len(record.Strikes)-mostStrikes):], strike)
	r.Log.Report(report)
	return r.dropCandidate(a)
}

// outputOf puts the failing tests first, and looks for the failing lines in all of the output.
func (r Recorder) outputOf(failed *outcome.Failure) string {
	output := r.Log.Secrets.Scrub(failed.Output)
	if failed.IsExcerpt {
		output = cmp.Or(r.Log.ReadTranscript(failed.Transcript), output)
	}
	tests := prompt.Excerpt(failed.Tests, longestOutput/2)
	return strings.TrimSpace(tests + "\n\n" + prompt.Excerpt(output, longestOutput-len(tests)))
}

// runAgain has a task whose candidate conflicts done again, with that as its guide.
func (r Recorder) runAgain(a *Attempt, conflict *outcome.Failure) error {
	const mostPaths = 50
	r.Log.Report(event.Deferred{Task: a.Task.ID, Reason: conflict.Reason + "; it runs again, at no cost in attempts"})
	work, record := a.work(), &a.Record
	diff, err := r.Repo.Diff(work.Base, work.Tree)
	if err != nil {
		return err
	}
	changes, err := r.Repo.Changes(work.Base, work.Tree)
	if err != nil {
		return err
	}
	record.Conflicts++
	record.Contested, record.Changes, record.Earlier = proof.Paths(changes[:min(len(changes), mostPaths)]), nil, &work
	record.Reason = conflict.Reason + ". Make the change again, on the code as it is now; its whole diff is in " + planning.Path(earlierDiff)
	record.Output = prompt.Excerpt(r.Log.Secrets.Scrub(diff), longestOutput)
	return r.dropCandidate(a)
}
