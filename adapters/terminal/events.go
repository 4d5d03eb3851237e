package terminal

import (
	"fmt"
	"strings"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/planning"
)

func (p *Progress) apply(e event.Event) {
	s := p.screen
	switch e := e.(type) {
	case event.AttemptStarted:
		if e.Kept {
			p.begin(e.Task+": kept from an earlier run", e.Title)
		} else {
			p.begin(fmt.Sprintf("%s: attempt %d of %d", e.Task, e.Attempt, e.Of), e.Title)
		}
	case event.RoleStarted:
		outer := *p.workerLine
		p.begin(fmt.Sprintf("%s: try %d of %d", e.Role, e.Attempt, e.Of), e.Title)
		if e.Role == string(config.Reviewer) && e.Task != "" {
			p.outer = &outer
		}
	case event.RoleEnded:
		mark := s.bad.Render("✗")
		if e.Usable {
			mark = s.good.Render("✓")
		}
		p.end(mark, fmt.Sprintf("%s%s: %s", e.Role, inParentheses(p.cost), e.Text), e.Transcript)
		if p.outer != nil {
			*p.workerLine = *p.outer
		}
	case event.GateStarted:
		p.begin("phase "+e.Phase+": gate", "")
	case event.TipCheckStarted:
		p.begin("checking the tip", shortHash(e.Commit))
		p.mayHaveEnded = true
	case event.StepStarted:
		p.startStep(e)
	case event.CommandEnded:
		p.endStep()
	case event.Activity:
		if p.step = "agent: " + safeText(e.Text); p.Verbose || e.IsTool && s.file == nil {
			s.Say("    %s", s.dim.Render(p.prefixOf(p.workerLine)+safeText(e.Text)))
		}
	case event.AgentEnded:
		p.cost = usage(e.Tokens, e.CostUSD)
		p.endStep()
	case event.Waiting:
		p.begin("waiting until "+e.Until.Local().Format(event.TimeFormat), e.Reason)
	default:
		p.showOutcome(e)
	}
}

func (p *Progress) startStep(e event.StepStarted) {
	const longestCommand = 80
	if p.subject == "" { // as for the doctor, or for a tester's files after its run has ended
		*p.workerLine = workerLine{subject: "checking", began: p.now, mayHaveEnded: true}
	}
	name := string(e.Step)
	if e.Step == event.Proof {
		name = "proof: trying"
	} else if e.Step == event.Commit && e.Transcript != "" {
		name = "commit hooks"
	}
	p.step, p.running = safeText(name+" "+planning.OneLine(e.Command, longestCommand)), p.running.then(e, p.now)
}

func (p *Progress) endStep() { p.step, p.running = "", longStep{} }

// showOutcome shows the events that say how something has turned out.
func (p *Progress) showOutcome(e event.Event) {
	s := p.screen
	switch e := e.(type) {
	case event.Held:
		p.end(s.warn.Render("!"), e.Task+" is held for your approval: "+e.Reason, "")
	case event.Asked:
		p.subject = ""
		p.endStep()
		s.Say("%s %s", s.warn.Render("?"), wholeText(e.Task+" asks: "+e.Question))
	case event.Reopened:
		p.end(s.warn.Render("!"), fmt.Sprintf("reopened %s: %s", planning.List(e.Tasks), e.Reason), "")
	case event.Flaky:
		s.Say("%s %s", s.warn.Render("!"), flakyWarning(e.Command))
	case event.Proposed:
		p.end(s.warn.Render("+"), "proposed by an agent: "+planning.List(e.Tasks), "")
	case event.Landed:
		verb := "landed"
		if e.IsForRequest {
			verb = "passed"
		}
		p.end(s.good.Render("✓"), fmt.Sprintf("%s %s as %s in %s%s: %s", e.Task, verb, shortHash(e.Commit), durationText(p.now.Sub(p.began)), inParentheses(p.cost), e.Title), "")
		if e.Proof != "" {
			s.Say("  %s", s.graded(e.Proof))
		}
	case event.AttemptFailed:
		if e.Claimed {
			e.Reason = "refused: the agent said it was done, but " + e.Reason
		}
		p.end(s.bad.Render("✗"), fmt.Sprintf("%s: %s (attempt %d)", e.Task, e.Reason, e.Attempt), e.Transcript)
	case event.Deferred:
		p.end(s.warn.Render("!"), e.Task+" did not land: "+e.Reason, "")
	case event.Blocked:
		p.end(s.bad.Render("✗"), e.Task+" is blocked", "")
	case event.PhaseClosed:
		p.end(s.good.Render("✓"), fmt.Sprintf("phase %s closed%s", e.Phase, titleSuffix(e.Title)), "")
	case event.GateFailed:
		p.end(s.bad.Render("✗"), fmt.Sprintf("phase %s stays open: %s", e.Phase, e.Reason), e.Transcript)
	case event.Notice:
		s.Say("%s %s", s.warn.Render("!"), safeText(e.Text))
		p.endStep()
		p.mayHaveEnded = true
	}
}

// prefixOf says whose a line is, once several workers have been seen.
func (p *Progress) prefixOf(l *workerLine) string {
	if name, _, _ := strings.Cut(l.subject, ":"); len(p.workers) > 1 && name != "" {
		return name + ": "
	}
	return ""
}

func (p *Progress) begin(subject, title string) {
	*p.workerLine = workerLine{subject: subject, title: safeText(p.screen.scrub(title)), began: p.now}
	if p.screen.file == nil {
		p.screen.Say("  %s%s", subject, titleSuffix(p.title))
	}
}

func (p *Progress) end(mark, line, transcript string) {
	p.subject = ""
	p.endStep()
	p.screen.Say("%s %s", mark, safeText(p.screen.scrub(line)))
	if transcript != "" {
		p.screen.Say("  %s", p.screen.dim.Render("output: "+transcript))
	}
}

func titleSuffix(title string) string {
	if title == "" {
		return ""
	}
	return ": " + title
}
