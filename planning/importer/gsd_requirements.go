package importer

import (
	"maps"
	"path"
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	tracedPhase = lazy.Regexp(`(?i)phase\s+(\d+(?:\.\d+)*[a-z]?)|\|\s*(\d+(?:\.\d+)*)\s*\|`)
	deferred    = lazy.Regexp(`\b(?:DEFERRED|DROPPED|DESCOPED|CANCELL?ED)\b|(?i:[(|]\s*(?:deferred|dropped|descoped)\b)|^~~`)
)

// readRequirements takes the requirements that have a checkbox or that a phase
// names. Others are ideas for later versions.
func (g *gsdReader) readRequirements() {
	doc := markdown.Parse(g.files.text(path.Join(g.dir, "REQUIREMENTS.md")))
	g.findMissedRequirements(doc)
	g.findUnnamedRequirements(doc)
	named := g.cited()
	for _, keys := range g.phaseRequirements {
		for _, key := range keys {
			named[looseKey(key)] = true
		}
	}
	var later []string
	g.requirements = definedRequirements(doc, func(key string, item markdown.Item) bool {
		counts := item.Box != nil || unknownBox().MatchString(item.Text) || named[looseKey(key)]
		if !counts && item.Marker != "" {
			later = append(later, key)
		}
		return counts
	})
	if len(g.phases) == 0 {
		g.requirements = nil
		return
	}
	g.warnings.addAbout(slices.DeleteFunc(later, func(key string) bool { return g.requirement(key) != nil }), "left out, as requirements with no checkbox and no phase")
	g.readTraceability(doc)
	g.linkRequirements()
	g.dropCancelledRequirements(doc)
	g.placeRequirements(nil)
	g.placeUnassignedRequirements()
}

func (s *Source) requirement(key string) *requirement {
	key = looseKey(key)
	if i := slices.IndexFunc(s.requirements, func(r *requirement) bool { return looseKey(r.key) == key }); i >= 0 {
		return s.requirements[i]
	}
	return nil
}

// readTraceability fills in for phases that name no requirements. The table
// goes stale when phases are renumbered, so it never overrules the roadmap.
func (g *gsdReader) readTraceability(doc markdown.Document) {
	traced := map[*phase][]string{}
	for _, line := range doc.Lines {
		m := tracedPhase().FindStringSubmatch(line.Text)
		if m == nil || line.Kind != markdown.ListItem && !strings.HasPrefix(line.Text, "|") || markdown.IsCheckbox(line.Text) || deferred().MatchString(line.Text) {
			continue
		}
		if p := g.phase(m[1] + m[2]); p != nil && len(g.phaseRequirements[p]) == 0 {
			traced[p] = append(traced[p], references(requirementRange(), line.Text)...)
		}
	}
	maps.Copy(g.phaseRequirements, traced)
}

// linkRequirements gives a phase's requirements to its plans, except to those
// that list their own.
func (g *gsdReader) linkRequirements() {
	var undefined, unticked, putOff []string
	for _, p := range g.phases {
		plans := g.tasksOf(p)
		for _, key := range g.phaseRequirements[p] {
			r := g.requirement(key)
			switch {
			case r == nil:
				undefined = append(undefined, key)
				continue
			case !r.done && deferred().MatchString(r.text):
				putOff = append(putOff, r.key)
				continue
			case !r.done && (p.done || allDone(plans)):
				unticked = append(unticked, r.key)
			}
			r.phase = p
			for _, plan := range plans {
				if !g.listsRequirements[plan] {
					plan.reqs = append(plan.reqs, r.key)
				}
			}
		}
	}
	for _, r := range g.requirements {
		r.done = r.done || r.phase != nil && r.phase.done
	}
	g.warnings.addAbout(undefined, "left out, as REQUIREMENTS.md does not define them")
	g.warnings.addAbout(putOff, "taken out of their phase, as deferred")
	g.warnings.addAbout(unticked, "unticked in REQUIREMENTS.md though their phase is finished, so look at them before you attest")
}

// placeUnassignedRequirements puts the requirements that have no phase at the end, where they
// hold up no task. A finished phase must still close, so it takes none that is open.
func (g *gsdReader) placeUnassignedRequirements() {
	last := g.lastPhase()
	isOpenStray := func(r *requirement) bool { return r.phase == nil && !r.done }
	if (last.done || allDone(g.tasksOf(last))) && slices.ContainsFunc(g.requirements, isOpenStray) {
		last = &phase{key: "unplanned", title: "Requirements that the roadmap gives to no phase"}
		g.phases = append(g.phases, last)
	}
	g.placeRequirements(last)
}
