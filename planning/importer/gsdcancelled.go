package importer

import (
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	givenUp     = lazy.Regexp(`(?i)out[ -]of[ -]scope|not delivered|\bcancell?ed\b|\babandoned\b|\bdescoped\b`)
	parkedTitle = lazy.Regexp(`(?i)^[^\pL]*` + calledOff + `(?:\s+phases?)?\s*(?:$|\(|to\s)`)
)

// callsOff reads the line of a phase or a plan, given also the words after its
// number. "[~]" alone is not enough, since it often means "in progress".
func callsOff(line, words string, hasOddBox bool) bool {
	return struck().MatchString(line) || struck().MatchString(words) || verdict().MatchString(words) ||
		hasOddBox && givenUp().MatchString(words)
}

func (g *gsdReader) isCalledOff(part section, status string) bool {
	words := phaseHeading().FindStringSubmatch(part.title)[2]
	return callsOff(part.title, words, false) || strings.Contains(words, "(BACKLOG)") ||
		cancelledStatus().MatchString(status) || parkedTitle().MatchString(g.parentTitle(part))
}

// dropCancelled removes the phases and plans that are not to be built, and
// remembers which requirements they spoke of.
func (g *gsdReader) dropCancelled() {
	var names []string
	for _, p := range g.phases {
		p.cancelled = p.cancelled || g.isEmptied(p)
		for _, plan := range g.tasksOf(p) {
			if plan.cancelled = plan.cancelled || p.cancelled; plan.cancelled {
				g.orphans = slices.Concat(g.orphans, plan.reqs, references(requirementRange(), plan.title))
			}
		}
		if p.cancelled {
			names, g.cancelled = append(names, p.key), append(g.cancelled, looseKey(p.key))
			g.orphans = append(g.orphans, g.named[p]...)
		}
	}
	g.phases = slices.DeleteFunc(g.phases, func(p *phase) bool { return p.cancelled })
	g.remarks.addOn(names, "left out, as phases that the source has cancelled or put off")
	g.leaveOutCancelled()
}

// dropOrphans removes the requirements that only cancelled work would have met.
func (g *gsdReader) dropOrphans(doc markdown.Document) {
	for _, line := range doc.Lines {
		if m := tracedPhase().FindStringSubmatch(line.Text); m != nil && g.phase(m[1]+m[2]) == nil && slices.Contains(g.cancelled, looseKey(m[1]+m[2])) {
			g.orphans = append(g.orphans, references(requirementRange(), line.Text)...)
		}
	}
	var names []string
	cited := g.cited()
	for _, key := range g.orphans {
		r := g.requirement(key)
		if r == nil || cited[looseKey(key)] || r.phase != nil && (r.done || len(g.tasksOf(r.phase)) == 0) {
			continue
		}
		names = append(names, r.key)
		g.requirements = slices.DeleteFunc(g.requirements, func(other *requirement) bool { return other == r })
	}
	g.remarks.addOn(names, "left out, as requirements of cancelled work")
}
