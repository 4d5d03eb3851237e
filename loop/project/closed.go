package project

import (
	"fmt"
	"slices"

	"kelix/loop/ledger"
	"kelix/planning"
)

// ClosedKey identifies all that the checks of closed requirements depend on. Their
// commands are not in it, since changing one opens its phase.
func (p *Project) ClosedKey(v *View) (string, error) {
	code, err := p.Repo.Code(v.Tip)
	return KeyOfChecks(v.Config, code), err
}

// readClosed finds out whether the ledger knows how the closed requirements fare on the tip.
func (p *Project) readClosed(v *View) error {
	closed := v.Plan.ClosedWithChecks()
	if len(closed) == 0 {
		return nil
	}
	key, err := p.ClosedKey(v)
	v.IsClosedCheckDue = v.Ledger.Closed.Key != key
	if v.ClosedUnchecked = v.IsClosedCheckDue || v.Ledger.Closed.CouldNotRun; !v.ClosedUnchecked {
		v.Broken = slices.DeleteFunc(slices.Clone(v.Ledger.Closed.Broken), func(broken ledger.Broken) bool {
			return !slices.ContainsFunc(closed, func(r *planning.RequirementStatus) bool { return r.ID == broken.Requirement })
		})
	}
	return err
}

// BrokenBlocker tells the owner of a closed requirement that no longer holds.
func BrokenBlocker(broken ledger.Broken) planning.Blocker {
	return planning.Blocker{
		Kind: planning.IsGate, Cause: fmt.Sprintf("%s of the closed phase %s no longer holds: %s", broken.Requirement, broken.Phase, broken.Reason),
		Hint:    "add a task or a commit that mends it, change its verify line, or try it again with kelix resume" + seeAlso(&ledger.Failure{Transcript: broken.Transcript}),
		Command: "kelix resume",
	}
}

// Unproved returns the requirements that keep a finished phase open for want of proof.
func (v *View) Unproved(phase *planning.PhaseStatus) []*planning.RequirementStatus {
	if !v.Config.Proof.IsRequired() || phase == nil || !phase.Complete || phase.State == planning.Closed {
		return nil
	}
	return phase.Unproved()
}
