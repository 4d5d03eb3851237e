package chat

import (
	"slices"
	"strings"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

// alert is the card of something that a task needs from its user. Its key is stored, and so is fixed.
type alert struct {
	need account.Need
	show func() error
}

func (t *turn) alertsOf(status overview.Status) (alerts []alert) {
	for _, task := range status.Tasks {
		if a, found := t.alertFor(status, task); found {
			alerts = append(alerts, a)
		}
	}
	return alerts
}

func (t *turn) alertFor(status overview.Status, task overview.TaskStatus) (a alert, found bool) {
	a.need = account.Need{Task: task.ID, Branch: status.Branch}
	needOf := func(kinds ...planning.BlockerKind) (need planning.Blocker) {
		if i := slices.IndexFunc(status.Needs, func(b planning.Blocker) bool { return b.Task == task.ID && slices.Contains(kinds, b.Kind) }); i >= 0 {
			return status.Needs[i]
		}
		return need
	}
	switch blocked := needOf(planning.IsQuestion, planning.IsBlocked); {
	case task.Change != "":
		a.need.Key, a.show = "held "+task.ID+" "+task.Change, func() error { return t.showHold(task) }
	case blocked.Kind != "":
		a.need.Key, a.show = string(blocked.Kind)+" "+task.ID+" "+task.Revision, func() error { return t.showBlocked(task, blocked) }
	case isOnForge(task): // the tasks of one request share a card
		stuck := needOf("")
		a.need.Key, a.show = "request "+task.Request+" "+project.Digest(stuck.Cause), func() error { return t.showRequest(status, task, stuck) }
	}
	return a, a.show != nil
}

// isOnForge reports whether people decide on the task in its request, and not here.
func isOnForge(task overview.TaskStatus) bool {
	return task.Request != "" && task.Change == "" && task.State == planning.Held
}

// reasonsFor returns why the ranking lists a task, a line each. A card can do without them.
func (t *turn) reasonsFor(task string) string {
	report, err := t.reportOfNow()
	t.warn(err)
	var lines strings.Builder
	for _, e := range report.Attention {
		if e.Task != task {
			continue
		}
		for _, reason := range e.Reasons {
			lines.WriteString("• " + t.wording().Cause(reason) + "\n")
		}
	}
	return lines.String()
}

func (t *turn) showHold(task overview.TaskStatus) error {
	diff, err := t.kelixOutput(withFlag(kelixArgs("log", task.ID), "change", task.Change))
	if err != nil {
		return err
	}
	return t.show(channel.NeedsYou, t.translate(say.Held, task.ID, planning.OneLine(task.Title, textBytes/2), task.Change), t.reasonsFor(task.ID)+"\n"+diff, []pendingButton{
		t.newButton(account.Action{Kind: approveHeld, Subject: task.ID, Shown: task.Change}, say.Approve),
		t.newButton(account.Action{Kind: rejectHeld, Subject: task.ID, Shown: task.Change}, say.Reject),
	})
}

func (t *turn) showBlocked(task overview.TaskStatus, need planning.Blocker) error {
	const mostPages = 8 // a longer question comes a page at a time, so that it does not flood the chat
	answer := []pendingButton{t.newButton(account.Action{Kind: answerTask, Subject: task.ID, Shown: task.Revision}, say.Answer)}
	question := t.translate(say.Asks, task.ID, task.Question)
	switch {
	case need.Kind != planning.IsQuestion:
		return t.show(channel.Bad, t.translate(say.Blocked, task.ID), t.wording().Cause(need.Cause), answer)
	case len(question) > mostPages*pageBytes:
		return t.show(channel.NeedsYou, question, "", answer)
	}
	return t.showWhole(channel.NeedsYou, question, "", [][]pendingButton{answer})
}

// showRequest has its link in the text, where a service lets people follow it.
func (t *turn) showRequest(status overview.Status, task overview.TaskStatus, stuck planning.Blocker) error {
	var ids, titles []string
	for _, other := range status.Tasks {
		if other.Request == task.Request {
			ids, titles = append(ids, other.ID), append(titles, other.ID+": "+planning.OneLine(other.Title, longestTitle))
		}
	}
	details := strings.Join(titles, "\n") + "\n" + t.reasonsFor(task.ID) + t.wording().Advice(stuck.Hint)
	return t.show(channel.NeedsYou, t.translate(say.InRequest, planning.List(ids), task.Request), details)
}
