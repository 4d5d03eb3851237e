package chat

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/loop"
	"kelix/loop/overview"
	"kelix/planning"
)

// phase returns the one that the user names, or else the active one.
func (t *turn) phase(reference string) (overview.PhaseStatus, overview.Status, error) {
	status, err := t.status()
	phase, found := findPhase(status.Phases, cmp.Or(reference, status.Phase))
	switch {
	case err != nil || found:
		return phase, status, err
	case reference == "":
		return phase, status, t.refuse(say.NoActivePhase)
	}
	var ids []string
	for _, phase := range status.Phases {
		ids = append(ids, phase.ID)
	}
	return phase, status, t.refuse(say.NoPhase, excerpt(reference), cmp.Or(strings.Join(ids, ", "), "–"))
}

// findPhase takes an ID, or the number in one. Only where no ID has a number
// does it count places, which shift when a milestone is archived.
func findPhase(phases []overview.PhaseStatus, reference string) (overview.PhaseStatus, bool) {
	number := func(p overview.PhaseStatus) string {
		return strings.TrimLeftFunc(p.ID, func(r rune) bool { return !unicode.IsDigit(r) })
	}
	if phase, found := find(phases, reference, func(p overview.PhaseStatus) string { return p.ID }); found {
		return phase, true
	}
	numbered := slices.ContainsFunc(phases, func(p overview.PhaseStatus) bool { return number(p) != "" })
	if place, err := strconv.Atoi(reference); err == nil && !numbered && place >= 1 && place <= len(phases) {
		return phases[place-1], true
	}
	return find(phases, reference, number)
}

// find reads a reference as kelix does: exactly, or loosely if only one fits.
func find[T overview.PhaseStatus | overview.TaskStatus](all []T, reference string, id func(T) string) (none T, found bool) {
	fits := slices.DeleteFunc(slices.Clone(all), func(each T) bool { return reference == "" || !planning.SameID(id(each), reference) })
	if len(fits) > 1 {
		fits = slices.DeleteFunc(fits, func(each T) bool { return id(each) != reference })
	}
	if len(fits) != 1 {
		return none, false
	}
	return fits[0], true
}

func (t *turn) askToRemove(reference string) error {
	phase, status, err := t.phase(reference)
	if err != nil {
		return err
	}
	tasks, shown := phaseContents(status, phase)
	remove := account.Action{Kind: removePhase, Phase: phase.ID, Shown: shown}
	reference, err = t.storeAction(remove)
	if err != nil {
		return err
	}
	card := t.card(channel.NeedsYou, t.translate(say.ConfirmRemove, phase.ID, phase.Title, cmp.Or(planning.List(tasks), "–")), "")
	card.Buttons = [][]channel.Button{{{Label: t.translate(say.Remove), Value: reference}}}
	return t.send(card, [][]pendingButton{{t.newButton(account.Action{Kind: keepPhase, Phase: phase.ID, Shown: shown, Subject: reference}, say.Keep)}})
}

// phaseContents returns a phase's tasks, and a text that changes with all that removing it would take.
func phaseContents(status overview.Status, phase overview.PhaseStatus) (tasks []string, shown string) {
	parts := []string{phase.Title}
	for _, requirement := range phase.Reqs {
		parts = append(parts, requirement.ID, requirement.Text)
	}
	for _, task := range status.Tasks {
		if planning.SameID(task.Phase, phase.ID) {
			tasks, parts = append(tasks, task.ID), append(parts, task.Revision)
		}
	}
	return tasks, strings.Join(parts, "\n")
}

func (t *turn) samePhase(a account.Action) error {
	status, err := t.status()
	return t.staleUnless(slices.ContainsFunc(status.Phases, func(phase overview.PhaseStatus) bool {
		_, shown := phaseContents(status, phase)
		return phase.ID == a.Phase && shown == a.Shown
	}), err)
}

func (t *turn) removePhase(a account.Action) error {
	return t.runAndShow(kelixArgs("phase", "remove", a.Phase))
}

// keepPhase spends the card's other button, so that a slip of the thumb removes nothing.
func (t *turn) keepPhase(a account.Action) error {
	if err := t.account.Spend(a.Subject, a); err != nil {
		return err
	}
	return t.tell(channel.Plain, say.Kept, a.Phase)
}

// showDecisions sends a card for each, with its options as buttons.
func (t *turn) showDecisions(d loop.Discussion) error {
	if len(d.Decisions) == 0 && d.Prose == "" {
		return t.tell(channel.Good, say.NothingOpen, d.Phase)
	}
	if len(d.Decisions) == 0 {
		return t.show(channel.NeedsYou, t.translate(say.NeedsYou), d.Prose)
	}
	for _, decision := range d.Decisions {
		action := account.Action{Kind: decide, Phase: d.Phase, Subject: decision.Question}
		other := t.newButton(action, say.Other)
		var options []string
		var rows [][]pendingButton
		for i, option := range decision.Options {
			action.Text = option
			options = append(options, strconv.Itoa(i+1)+". "+option)
			rows = append(rows, []pendingButton{{planning.OneLine(options[i], 48), action}})
		}
		options = append(options, "", t.translate(say.Recommended, decision.Recommendation), decision.Why)
		if err := t.showWhole(channel.NeedsYou, decision.Question, strings.Join(options, "\n"), append(rows, []pendingButton{other})); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) decide(a account.Action) error {
	out, err := t.runKelix(withFlag(withFlag(kelixArgs("discuss", a.Phase), "question", a.Subject), "answer", oneLine(a.Text)))
	if err := t.staleUnless(out.Code != exitNeedsOwner, err); err != nil {
		return err
	}
	if out.Code != 0 {
		return t.describeExit(t.forChat(out, false))
	}
	return t.show(channel.Good, a.Subject+"\n→ "+excerpt(a.Text), t.wording().Output(out.Stdout))
}
