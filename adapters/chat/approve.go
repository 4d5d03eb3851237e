package chat

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/loop/overview"
	"kelix/planning"
)

func (t *turn) checkTodos(string) error {
	proposals, err := t.proposals()
	switch {
	case err != nil:
		return err
	case len(proposals) == 0:
		return t.tell(channel.Plain, say.NoneProposed)
	}
	var rows [][]pendingButton
	for _, p := range proposals {
		rows = append(rows, []pendingButton{t.newButton(account.Action{Kind: approveProposed, Proposals: []overview.Proposal{p}}, say.ApproveOne, p.ID)})
	}
	if len(proposals) > 1 {
		rows = append(rows, []pendingButton{t.newButton(account.Action{Kind: approveProposed, Proposals: proposals}, say.ApproveAll)})
	}
	return t.showProposals(proposals, rows)
}

// showPlan offers the tasks that a command has proposed, as one.
func (t *turn) showPlan(proposals []overview.Proposal) error {
	approve := t.newButton(account.Action{Kind: approveProposed, Proposals: proposals}, say.Approve)
	return t.showProposals(proposals, [][]pendingButton{{approve}})
}

func (t *turn) showProposals(proposals []overview.Proposal, rows [][]pendingButton) error {
	if err := t.showWhole(channel.NeedsYou, t.translate(say.Proposed), describeProposals(proposals...), rows); err != nil {
		return err
	}
	digests := map[string]string{}
	for _, p := range proposals {
		digests[p.ID] = proposalFingerprint(p)
	}
	return t.account.NoteShown(t.project.Path, digests)
}

// proposalFingerprint changes with the task, and with the commands of its requirements.
func proposalFingerprint(p overview.Proposal) string {
	sum := sha256.Sum256([]byte(p.Revision + "\n" + describeProposals(p)))
	return hex.EncodeToString(sum[:16])
}

// describeProposals cuts nothing, since the user approves what it says.
func describeProposals(proposals ...overview.Proposal) string {
	var lines []string
	for _, p := range proposals {
		lines = append(lines, p.ID+": "+p.Title)
		for _, term := range p.Terms {
			lines = append(lines, "  "+term)
		}
		for _, command := range p.Verify {
			lines = append(lines, "  verify: "+command)
		}
	}
	// These could make a command read as another.
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.Join(lines, "\n"))
}

func (t *turn) stillProposed(a account.Action) error {
	now, err := t.proposals()
	changed := func(shown overview.Proposal) bool {
		return !slices.ContainsFunc(now, func(p overview.Proposal) bool { return proposalFingerprint(p) == proposalFingerprint(shown) })
	}
	return t.staleUnless(!slices.ContainsFunc(a.Proposals, changed), err)
}

func (t *turn) approveProposals(proposals []overview.Proposal) error {
	args := []string{"approve"}
	ids := []string{"--"}
	for _, p := range proposals {
		args, ids = append(args, "--revision="+p.Revision), append(ids, p.ID)
	}
	return t.runAndShow(append(args, ids...), t.runButton())
}

// approveIfSeen shows the tasks instead if one has changed since its card, or
// has had no card and allows more than its title says.
func (t *turn) approveIfSeen(proposals []overview.Proposal) error {
	for _, p := range proposals {
		shown := t.account.Shown(t.project.Path, p.ID)
		if shown != proposalFingerprint(p) && (shown != "" || len(p.Verify)+len(p.Terms) > 0) {
			return t.showPlan(proposals)
		}
	}
	return t.approveProposals(proposals)
}

func (t *turn) approvePhase(id string) error {
	proposals, err := t.proposals()
	if err != nil {
		return err
	}
	if proposals = slices.DeleteFunc(proposals, func(p overview.Proposal) bool { return p.Phase != id }); len(proposals) > 0 {
		return t.approveIfSeen(proposals)
	}
	return t.runAndShow(kelixArgs("approve", id), t.runButton()) // its review may be stuck
}

// approve never hands kelix a bare ID that may be held, since that would release
// whatever change the task has by then.
func (t *turn) approve(text string) error {
	if word := strings.TrimLeft(text, "-—"); word == "" || word == "all" || word == "list" {
		return t.checkTodos("")
	}
	status, err := t.status()
	if err != nil {
		return err
	}
	// Other words may be a condition, as in "T2 but not T3", so they stop it all.
	references := strings.Fields(strings.ReplaceAll(text, ",", " "))
	for _, reference := range references {
		_, isTask := findTask(status, reference)
		if _, isPhase := findPhase(status.Phases, reference); !isTask && !isPhase {
			return t.refuse(say.NoTask, excerpt(reference))
		}
	}
	for _, reference := range references {
		if err := t.approveOne(reference); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) approveOne(reference string) error {
	status, err := t.status()
	if err != nil {
		return err
	}
	task, isTask := findTask(status, reference)
	phase, isPhase := findPhase(status.Phases, reference)
	_, isBoth := findTask(status, phase.ID)
	switch {
	case !isTask && isPhase && !isBoth:
		return t.approvePhase(phase.ID)
	case !isTask:
		return t.refuse(say.NoTask, excerpt(reference))
	case isOnForge(task):
		return t.refuse(say.InRequest, task.ID, task.Request)
	case task.Change != "":
		if isNews, err := t.alertIfNews(status, task); isNews || err != nil {
			return err
		}
		return t.approveHeld(task.ID, task.Change)
	case task.State == planning.Verified: // its review may be stuck
		return t.runAndShow(kelixArgs("approve", task.ID))
	}
	proposals, err := t.proposals()
	if proposals = slices.DeleteFunc(proposals, func(p overview.Proposal) bool { return p.ID != task.ID }); len(proposals) > 0 {
		return t.approveIfSeen(proposals)
	}
	if err != nil {
		return err
	}
	return t.refuse(say.NothingWaits, task.ID)
}

func findTask(status overview.Status, reference string) (overview.TaskStatus, bool) {
	return find(status.Tasks, reference, func(task overview.TaskStatus) string { return task.ID })
}

func (t *turn) stillHeld(a account.Action) error {
	status, err := t.status()
	task, _ := findTask(status, a.Subject)
	return t.staleUnless(task.Change == a.Shown, err)
}

func (t *turn) approveHeld(task, change string) error {
	return t.runAndShow(withFlag(kelixArgs("approve", task), "change", change), t.runButton())
}
