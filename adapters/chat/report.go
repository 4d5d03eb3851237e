package chat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/loop/event"
	"kelix/loop/overview"
	"kelix/planning"
)

const longestTitle = 200

// readReport covers kelix's default span if none is given.
func (t *turn) readReport(since string) (overview.Report, error) {
	args := kelixArgs("report --format=json")
	if since != "" {
		args = withFlag(args, "since", since)
	}
	return decode[overview.Report](t.kelixOutput(args))
}

// reportOfNow is for the parts of a report that no span limits.
func (t *turn) reportOfNow() (overview.Report, error) { return t.readReport("0s") }

func (t *turn) report(span string) error {
	r, err := t.readReport(strings.TrimLeft(strings.TrimPrefix(span, "--since"), " ="))
	if err != nil {
		return err
	}
	var failed, gates []string
	for _, setback := range r.Failed {
		failed = append(failed, t.translate(say.Attempt, setback.Task, strconv.Itoa(setback.Attempt), t.shortReason(setback.Reason)))
	}
	for _, gate := range r.Gates {
		gates = append(gates, fmt.Sprintf("%s: %s (%s)", gate.Phase, gate.Title, gate.State))
	}
	heading := t.translate(say.ReportSince, r.Branch, r.Since.Local().Format(event.TimeFormat))
	return t.showRanking(heading, r, slices.Concat(t.section(say.FailedHeading, failed), t.section(say.PhasesHeading, gates)))
}

// reportRun ranks what a run has left, if it did anything.
func (t *turn) reportRun(run account.Run) error {
	r, err := t.readReport(run.Began.Format(time.RFC3339))
	if err != nil || len(r.Landed)+r.Spend.Calls == 0 {
		return err
	}
	return t.showRanking(t.translate(say.AfterRun), r, nil)
}

// showRanking has a button for each of the first entries. None of those decides anything,
// since a ranking shows no change and no whole question.
func (t *turn) showRanking(heading string, r overview.Report, further []string) error {
	var needs, toRead, clean []string
	var buttons []pendingButton
	for _, e := range r.Attention {
		if !e.NeedsOwner {
			toRead = append(toRead, t.describeEntry(e, r.Needs))
			buttons = append(buttons, t.newButton(account.Action{Kind: showLanded, Subject: e.Task}, say.DiffOf, e.Task))
			continue
		}
		needs = append(needs, t.describeEntry(e, r.Needs))
		if e.Change != "" || e.URL != "" && e.Task != "" || e.State == planning.Blocked {
			buttons = append(buttons, t.newButton(account.Action{Kind: showNeed, Subject: e.Task}, say.Open, e.Task))
		}
	}
	cleanHeading := say.CleanHeading
	for _, e := range r.Clean {
		if e.Proof == nil || e.Proof.Grade != planning.Proved {
			cleanHeading = say.PlainHeading
		}
		clean = append(clean, planning.OneLine(e.Name(), longestTitle))
	}
	tone := channel.Good
	if len(r.Attention) > 0 || r.Schedule.IsOverdue {
		tone = channel.NeedsYou
	}
	text := heading + "\n" + t.translate(say.Counts, strconv.Itoa(len(needs)), strconv.Itoa(len(toRead)), strconv.Itoa(len(clean)))
	if r.Schedule.IsOverdue { // the ranking's end may be pages away
		text += "\n" + t.translate(say.Overdue)
	}
	lines := slices.Concat(t.section(say.NeedsHeading, needs), t.section(say.ToReadHeading, toRead), t.section(cleanHeading, clean), t.costAndSchedule(r), further)
	const inRow = 3
	return t.show(tone, text, strings.Join(lines[1:], "\n"), slices.Collect(slices.Chunk(buttons[:min(len(buttons), 4*inRow)], inRow))...)
}

func (t *turn) describeEntry(e overview.Entry, needs []planning.Blocker) string {
	wording := t.wording()
	if e.State == planning.Blocked {
		wording.Blocked = []string{e.Task}
	}
	var lines []string
	if e.Task != "" {
		lines = append(lines, planning.OneLine(e.Name(), longestTitle))
	}
	for _, reason := range e.Reasons {
		i := slices.IndexFunc(needs, func(need planning.Blocker) bool { return reason == need.Cause+" ("+need.Hint+")" })
		if i < 0 {
			lines = append(lines, t.shortReason(reason))
		} else {
			lines = append(lines, t.shortReason(needs[i].Cause), wording.Advice(needs[i].Hint))
		}
	}
	if e.URL != "" {
		lines = append(lines, "→ "+e.URL)
	}
	for _, command := range e.Commands {
		lines = append(lines, "→ "+wording.Advice(command))
	}
	return strings.Join(lines, "\n  ")
}

// shortReason keeps one entry from pushing the others off the first page.
func (t *turn) shortReason(reason string) string {
	const longest = 1100 // a finding fits
	return planning.OneLine(t.wording().Cause(reason), longest)
}

func (t *turn) costAndSchedule(r overview.Report) []string {
	cost := t.translate(say.AgentCalls, strconv.Itoa(r.Spend.Calls), strconv.Itoa(r.Spend.Tokens))
	if r.Spend.CostUSD != nil {
		cost = t.translate(say.Cost, fmt.Sprintf("$%.2f", *r.Spend.CostUSD)) + cost
	}
	if r.Schedule.Text == "" {
		return []string{"", cost}
	}
	return []string{"", cost, t.translate(say.Schedule, t.wording().Cause(r.Schedule.Text))}
}

// section returns a list below an empty line and its heading, or nothing for an empty list.
func (t *turn) section(heading say.Phrase, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	lines := []string{"", t.translate(heading, strconv.Itoa(len(items)))}
	for _, item := range items {
		lines = append(lines, "• "+item)
	}
	return lines
}
