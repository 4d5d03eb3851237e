package loop

import (
	"cmp"
	"errors"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/internal/disk"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/remote"
	"kelix/planning"
)

// errConflict means that the candidate no longer applies to the branch.
var errConflict = errors.New("the branch has changed the same lines meanwhile")

func (a *attempt) replayOnTip() error {
	tip, err := a.Repo.Tip(a.Branch.Name)
	if err != nil {
		return err
	}
	if tip == "" {
		return errConflict // the next reading says that the branch is gone
	}
	return a.replay(tip)
}

// replay moves the candidate onto a commit.
func (a *attempt) replay(onto string) error {
	if onto == a.candidate.Base {
		return nil
	}
	work := *cmp.Or(a.candidate.Arrived, &a.candidate.Changes)
	tree, err := a.Repo.Replay(work, onto)
	if err != nil {
		return err
	}
	ontoTree, err := a.Repo.Tree(onto)
	if err != nil {
		return err
	}
	isThere := tree == ontoTree && !a.task.Recheck
	if tree == "" || isThere && !a.mayHaveArrived() {
		return errConflict
	}
	a.candidate.Changes, a.candidate.Commit, a.candidate.Arrived = ledger.Changes{Base: onto, Tree: tree}, "", nil
	if isThere {
		a.candidate.Arrived = &work
	}
	return a.screen() // git follows renames, so the change may be in other files now
}

// mayHaveArrived reports whether a candidate whose change the tip has already can take
// that for its own: it was on its way there, and nobody has yet to judge its diff.
func (a *attempt) mayHaveArrived() bool {
	return a.wasLanding && !a.awaitsProof() && !a.awaitsReview() && !project.AwaitsOwner(a.level(), a.candidate.Review)
}

// rerun has a task whose candidate conflicts done again, with that as its guide.
func (a *attempt) rerun() error {
	const longestDiff, mostPaths = 6000, 50
	a.report(event.Deferred{Task: a.task.ID, Reason: errConflict.Error() + "; it runs again, at no cost in attempts"})
	a.candidate.Changes = *cmp.Or(a.candidate.Arrived, &a.candidate.Changes)
	diff, err := a.Repo.Diff(a.candidate.Base, a.candidate.Tree)
	if err != nil {
		return err
	}
	changes, err := a.Repo.Changes(a.candidate.Base, a.candidate.Tree)
	if err != nil {
		return err
	}
	a.record.Conflicts++
	a.record.Contested, a.record.Changes, a.record.Earlier = pathsOf(changes[:min(len(changes), mostPaths)]), nil, &a.candidate.Changes
	a.record.Reason = errConflict.Error() + ". Make the change again, on the code as it is now; its whole diff is in " + planning.Path(earlierDiff)
	a.record.Output = prompt.Excerpt(a.Secrets.Scrub(diff), longestDiff)
	return a.dropCandidate()
}

const earlierDiff = "earlier.diff"

// land fast-forwards the branch to the commit that was checked.
func (a *attempt) land() error {
	a.report(event.StepStarted{Step: event.Land})
	if err := a.awaitFront(); err != nil {
		return err
	}
	a.wasLanding = true
	if err := a.advance(a.candidate.Base, a.candidate.Commit, remote.Task(a.task.ID)); err != nil {
		return err
	}
	disk.MarkLanded(a.Repo, a.candidate.Commit)
	a.reds = 0
	// The summary outlives the text of the backlog that these are cut from.
	landed := event.Landed{Task: strings.Clone(a.task.ID), Title: strings.Clone(a.task.Title), Commit: a.candidate.Commit}
	a.summary.Landed = append(a.summary.Landed, landed)
	a.report(landed)
	return nil
}

// advance puts a commit on the branch, if that is still at the base: with a
// remote, first there, and in one push with giving up the claims.
func (s *shift) advance(base, commit string, claims ...remote.Key) error {
	if s.remote == nil {
		return s.advanceHere(base, commit)
	}
	if tip, err := s.Repo.Tip(s.Branch.Name); err != nil || tip != base {
		return cmp.Or(err, branch.ErrMoved)
	}
	if err := s.Branch.Writable(); err != nil {
		return err
	}
	switch err := s.push(commit, claims...); {
	case errors.Is(err, branch.ErrMoved):
		_, err = s.catchUp(s.Branch.Name)
		return cmp.Or(err, branch.ErrMoved)
	case err != nil:
		return err
	}
	_ = s.advanceHere(base, commit) // it has landed; the next step catches up, or says what is in the way
	return nil
}

func (s *shift) advanceHere(base, commit string) error {
	if err := s.Machine.Room(); err != nil {
		return err // git would leave the owner's files half written
	}
	unlock, err := s.Store.LockPlan()
	if err != nil {
		return err
	}
	defer unlock()
	return s.Branch.Land(base, commit)
}
