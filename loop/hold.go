package loop

import (
	"errors"

	"kelix/loop/event"
	"kelix/loop/project"
)

// errHeld means that the candidate waits for the owner's approval.
var errHeld = errors.New("the change waits for the owner")

func (a *attempt) hold() error {
	if a.candidate.Review.Held = project.AwaitsOwner(a.level(), a.candidate.Review); a.candidate.Review.Held {
		return errHeld
	}
	return nil
}

// putAside keeps a held candidate.
func (a *attempt) putAside() error {
	if err := a.keep(); err != nil {
		return err
	}
	change, err := a.Repo.Ref(a.CandidateRef(a.task))
	a.report(event.Held{Task: a.task.ID, Reason: project.HoldReason(a.candidate.Review), Change: change})
	return err
}
