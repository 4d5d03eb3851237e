package importer

import (
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	cancelledNote  = lazy.Regexp(`(?i)out[ -]of[ -]scope|not delivered|\bcancell?ed\b|\babandoned\b|\bdescoped\b`)
	cancelledTitle = lazy.Regexp(`(?i)^[^\pL]*` + cancelledWords + `(?:\s+phases?)?\s*(?:$|\(|to\s)`)
)

// saysCancelled reads the line of a phase or a plan, given also the words after its
// number. "[~]" alone is not enough, since it often means "in progress".
func saysCancelled(line, words string, hasOddBox bool) bool {
	return struckThrough().MatchString(line) || struckThrough().MatchString(words) || cancelledLabel().MatchString(words) ||
		hasOddBox && cancelledNote().MatchString(words)
}

func (g *gsdReader) isCancelledPhase(part section, status string) bool {
	words := phaseHeading().FindStringSubmatch(part.title)[2]
	return saysCancelled(part.title, words, false) || strings.Contains(words, "(BACKLOG)") ||
		cancelledStatus().MatchString(status) || cancelledTitle().MatchString(g.parentTitle(part))
}

// dropCancelled removes the phases and plans that are not to be built, and
// remembers which requirements they spoke of.
func (g *gsdReader) dropCancelled() {
	var names []string
	for _, p := range g.phases {
		p.cancelled = p.cancelled || g.hasOnlyCancelledTasks(p)
		for _, plan := range g.tasksOf(p) {
			if plan.cancelled = plan.cancelled || p.cancelled; plan.cancelled {
				g.cancelledRequirements = slices.Concat(g.cancelledRequirements, plan.reqs, references(requirementRange(), plan.title))
			}
		}
		if p.cancelled {
			names, g.cancelled = append(names, p.key), append(g.cancelled, looseKey(p.key))
			g.cancelledRequirements = append(g.cancelledRequirements, g.phaseRequirements[p]...)
		}
	}
	g.phases = slices.DeleteFunc(g.phases, func(p *phase) bool { return p.cancelled })
	g.warnings.addAbout(names, "left out, as phases that the source has cancelled or put off")
	g.leaveOutCancelled()
}

// dropCancelledRequirements removes the requirements that only cancelled work would have met.
func (g *gsdReader) dropCancelledRequirements(doc markdown.Document) {
	for _, line := range doc.Lines {
		if m := tracedPhase().FindStringSubmatch(line.Text); m != nil && g.phase(m[1]+m[2]) == nil && slices.Contains(g.cancelled, looseKey(m[1]+m[2])) {
			g.cancelledRequirements = append(g.cancelledRequirements, references(requirementRange(), line.Text)...)
		}
	}
	var names []string
	cited := g.cited()
	for _, key := range g.cancelledRequirements {
		r := g.requirement(key)
		if r == nil || cited[looseKey(key)] || r.phase != nil && (r.done || len(g.tasksOf(r.phase)) == 0) {
			continue
		}
		names = append(names, r.key)
		g.requirements = slices.DeleteFunc(g.requirements, func(other *requirement) bool { return other == r })
	}
	g.warnings.addAbout(names, "left out, as requirements of cancelled work")
}
