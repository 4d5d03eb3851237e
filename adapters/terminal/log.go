package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"kelix/loop/overview"
	"kelix/loop/prompt"
)

const logTime = "Jan 02 15:04"

// Attempts prints a line for each of the latest attempts.
func (s *Screen) Attempts(attempts []overview.LoggedAttempt) {
	const most = 20
	if earlier := len(attempts) - most; earlier > 0 {
		s.Say("%s", s.dim.Render(count(earlier, "earlier attempt")+"; kelix log TASK shows all of a task's"))
		attempts = attempts[earlier:]
	}
	var rows [][]string
	for _, a := range attempts {
		about := safeText(cmp.Or(a.Reason, a.Title))
		if a.Proof != "" {
			about += inParentheses(s.graded(a.Proof))
		}
		rows = append(rows, []string{a.Time.Local().Format(logTime), taskAndRole(a), fmt.Sprint("#", a.Attempt), s.outcome(a), agentCall(a), about})
	}
	for _, line := range table(rows) {
		s.sayTruncated(line)
	}
}

func (s *Screen) outcome(a overview.LoggedAttempt) string {
	switch a.Outcome {
	case overview.OutcomeLanded:
		return s.good.Render("landed " + shortHash(a.Change))
	case overview.OutcomeDone:
		return s.good.Render(a.Outcome)
	case overview.OutcomeFailed:
		return s.bad.Render(a.Outcome)
	}
	return s.warn.Render(a.Outcome)
}

func taskAndRole(a overview.LoggedAttempt) string { return strings.TrimSpace(a.Task + " " + a.Role) }

func agentCall(a overview.LoggedAttempt) string {
	if a.Agent == nil {
		return "-"
	}
	took := durationText(time.Duration(a.Agent.Seconds * float64(time.Second)))
	return safeText(a.Agent.Agent+" "+a.Agent.Model+" "+took) + inParentheses(usage(a.Agent.Tokens, a.Agent.CostUSD))
}

// AttemptsInDetail prints attempts with what their agents and checks printed:
// all that was kept, or an excerpt.
func (s *Screen) AttemptsInDetail(attempts []overview.LoggedAttempt, read func(path string) string, whole bool) {
	const longestExcerpt = 2000
	output := func(path, instead string) {
		content := read(path)
		switch {
		case path == "":
			return
		case content == "":
			s.Say("    %s", s.dim.Render("the transcript has been pruned"))
			return
		case !whole:
			content = prompt.Excerpt(cmp.Or(instead, content), longestExcerpt)
		}
		s.quote("    ", content)
		s.Say("    %s", s.dim.Render("transcript: "+path))
	}
	for _, a := range attempts {
		s.Say("%s  %s  %s  %s", s.bold.Render(fmt.Sprintf("%s, attempt %d", taskAndRole(a), a.Attempt)), a.Time.Local().Format(logTime), s.outcome(a), safeText(a.Title))
		if a.Reason != "" {
			s.Say("  why: %s", wholeText(a.Reason))
		}
		if a.Agent != nil {
			s.Say("  agent: %s", agentCall(a))
			output(a.Agent.Transcript, a.Agent.Text)
		}
		for _, command := range a.Commands {
			verdict := s.bad.Render("failed")
			if command.Passed {
				verdict = s.good.Render("passed")
			}
			s.Say("  %s %s: %s", command.Step, verdict, safeText(command.Command))
			output(command.Transcript, "")
		}
	}
}

// Patch prints a diff: in a pipe byte for byte, so that git can apply it.
func (s *Screen) Patch(patch string) {
	if s.file == nil {
		fmt.Fprint(s.out, patch)
		return
	}
	for line := range strings.Lines(patch) {
		switch line = stripControls(line); {
		case strings.HasPrefix(line, "+"):
			line = s.good.Render(line)
		case strings.HasPrefix(line, "-"):
			line = s.bad.Render(line)
		}
		s.Say("%s", line)
	}
}
