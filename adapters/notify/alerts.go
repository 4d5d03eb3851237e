package notify

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"kelix/adapters/store"
	"kelix/loop/event"
	"kelix/planning"
)

// alert is something that stands until it is cleared, and is told once for
// as long as it does. Its key starts with its group.
type alert struct {
	key string
	message
}

// The groups of alerts.
const (
	blockerGroup = "blocker/"
	faultGroup   = "fault/"
	runGroup     = "run_budget/"
	dayGroup     = string(event.DayBudget) + "/"
)

func roleGroup(kind event.TroubleKind, role string) string { return string(kind) + "/" + role + "/" }

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func blockerAlert(b planning.Blocker) alert {
	m := message{Event: blocked, Kind: string(b.Kind), Task: b.Task, Text: b.Cause, Hint: b.Hint, Command: cmp.Or(b.Command, "kelix status")}
	switch b.Kind {
	case planning.IsQuestion:
		m.Event = question
	case planning.IsHeld, planning.IsOverlap:
		m.Event = held
	default:
	}
	identity := b.Cause
	if _, unplaced, found := strings.Cut(b.Cause, ": "); found && b.Command == (planning.Problem{}).Blocker().Command {
		identity = unplaced // a plan error is no news for having moved to another line
	}
	return alert{blockerGroup + digest(identity), m}
}

// troubleAlert leaves the cause out of the key, since a service words it anew
// each time. A limit that lasts until another day is another limit.
func troubleAlert(t event.Trouble) (group string, _ alert) {
	m := message{Event: budget, Kind: string(t.Kind), Text: t.Cause, Until: t.Until.UTC()}
	until := "no agent is called before " + t.Until.Local().Format(event.TimeFormat)
	switch group = roleGroup(t.Kind, t.Role); t.Kind {
	case event.Refusal:
		m.Event, m.Command, m.Hint = login, "kelix loop", t.Fix+"; then run kelix loop"
	case event.UsageLimit:
		m.Command, m.Hint = "kelix resume", until+", unless you run kelix resume"
	case event.DayBudget:
		group, m.Command, m.Hint = dayGroup, "kelix config", until+", unless you raise the cap that kelix config shows"
	}
	return group, alert{group + t.Until.UTC().Format(time.DateOnly), m}
}

func runBudgetAlert(left int) alert {
	return alert{runGroup, message{
		Event: budget, Kind: "run_budget", Text: fmt.Sprintf("the run's budget is spent ([budget] per_run_usd); tasks left: %d", left),
		Hint: "run kelix loop to go on", Command: "kelix loop",
	}}
}

func faultAlert(cause, hint string) alert {
	return alert{faultGroup + digest(cause), message{
		Event: blocked, Kind: string(planning.IsFault), Text: "the run ended early: " + cause,
		Hint: cmp.Or(hint, "see kelix doctor"), Command: "kelix doctor",
	}}
}

func phaseClosedMessage(closed event.PhaseClosed) message {
	gate := planning.Command("gate", closed.Phase)
	text := strings.TrimSuffix("phase "+closed.Phase+" closed: "+closed.Title, ": ")
	return message{Event: phaseClosed, Phase: closed.Phase, Text: text, Hint: "see " + gate, Command: gate}
}

func landedMessage(landings store.Harvest) message {
	var tasks []string
	for _, task := range landings.First {
		line := task.ID + ": " + task.Title
		if task.Proof != "" {
			line += " (" + task.Proof + ")"
		}
		tasks = append(tasks, line)
	}
	if rest := landings.Count - len(tasks); rest > 0 {
		tasks = append(tasks, fmt.Sprintf("and %d more", rest))
	}
	lead := "landed "
	if landings.IsForRequests {
		lead = "finished, and still to be merged: "
	}
	return message{
		Event: landed, Text: lead + strings.Join(tasks, "; "), Count: landings.Count, Landed: landings.First,
		Hint: "see kelix status", Command: "kelix status",
	}
}

func overflowMessage(count int) message {
	return message{Event: blocked, Kind: "more", Count: count, Text: fmt.Sprintf("more things need you: %d", count), Hint: "see kelix status", Command: "kelix status"}
}
