package chat

import (
	"slices"
	"strconv"
	"strings"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/loop/overview"
	"kelix/planning"
)

// lastPhaseWithWork returns the ID of the latest phase that has landed work, or "". The
// active one moves on as soon as there is something to try.
func lastPhaseWithWork(status overview.Status) string {
	for _, phase := range slices.Backward(status.Phases) {
		if slices.ContainsFunc(phase.Reqs, func(r overview.RequirementStatus) bool { return len(r.Commits) > 0 }) {
			return phase.ID
		}
	}
	return ""
}

// verifyWork offers a pass only where kelix would record one, and none is on record.
func (t *turn) verifyWork(reference string) error {
	if reference == "" {
		status, err := t.status()
		if err != nil {
			return err
		}
		reference = lastPhaseWithWork(status)
	}
	phase, _, err := t.phase(reference)
	if err != nil {
		return err
	}
	listing, err := t.kelixOutput(kelixArgs("accept", phase.ID))
	if err != nil {
		return err
	} else if len(phase.Reqs) == 0 {
		return t.show(channel.Plain, "", listing)
	}
	untried, total, err := t.untried(phase.ID)
	if err != nil {
		return err
	}
	var rows [][]pendingButton
	for _, r := range phase.Reqs {
		action := account.Action{Kind: failRequirement, Phase: phase.ID, Subject: r.ID, Shown: requirementFingerprint(r)}
		row := []pendingButton{t.newButton(action, say.Fail, r.ID)}
		if action.Kind = passRequirement; r.State == planning.RequirementVerified && slices.Contains(untried, r.ID) {
			row = slices.Insert(row, 0, t.newButton(action, say.Pass, r.ID))
		}
		rows = append(rows, row)
	}
	listing, _, _ = strings.Cut(listing, "\nTry each one. ") // the buttons stand for the commands that follow
	return t.showWhole(channel.NeedsYou, t.translate(say.TryEach)+"\n"+t.describePasses(phase.ID, untried, total), listing, rows)
}

// untried returns those of a phase's requirements that have no pass on record, and how many it has in all.
func (t *turn) untried(phase string) (ids []string, total int, err error) {
	report, err := t.reportOfNow()
	for _, r := range report.Trace {
		if r.Phase != phase || r.Requirement == "" {
			continue
		}
		if total++; r.Tried == "" {
			ids = append(ids, r.Requirement)
		}
	}
	return ids, total, err
}

func (t *turn) describePasses(phase string, untried []string, total int) string {
	if len(untried) == 0 {
		return t.translate(say.AllPassed, phase)
	}
	return t.translate(say.SomePassed, strconv.Itoa(total-len(untried)), strconv.Itoa(total), planning.List(untried))
}

func requirementFingerprint(r overview.RequirementStatus) string {
	return r.Text + "\n" + strings.Join(r.Commits, " ")
}

func (t *turn) sameRequirement(a account.Action) error {
	status, err := t.status()
	phase, _ := findPhase(status.Phases, a.Phase)
	return t.staleUnless(slices.ContainsFunc(phase.Reqs, func(r overview.RequirementStatus) bool {
		return r.ID == a.Subject && requirementFingerprint(r) == a.Shown
	}), err)
}

func (t *turn) passRequirement(a account.Action) error {
	if _, err := t.kelixOutput(withFlag(kelixArgs("accept", a.Phase), "pass", a.Subject)); err != nil {
		return err
	}
	text := t.translate(say.Passed, a.Subject)
	untried, total, err := t.untried(a.Phase)
	if t.warn(err); err == nil {
		text += "\n" + t.describePasses(a.Phase, untried, total)
	}
	t.warn(t.show(channel.Good, text, "")) // it has acted, heard or not
	return nil
}

func (t *turn) failRequirement(a account.Action) error {
	return t.runAndShow(withFlag(kelixArgs("accept", a.Phase, a.Text), "fail", a.Subject), t.runButton())
}
