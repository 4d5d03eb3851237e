package importer

import (
	"cmp"
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/planning"
)

const (
	phaseLevel   = 3
	deepestLevel = 6
)

// writeRoadmap puts each new phase beside its neighbours in the source.
func (m *merger) writeRoadmap() string {
	doc := markdown.Parse(m.text.Roadmap)
	var out insertions
	at, level, milestone := len(doc.Source), phaseLevel, ""
	first := slices.IndexFunc(m.source.phases, func(p *phase) bool { return m.phases[p].existing.isUnarchived() })
	if first >= 0 {
		p := m.source.phases[first]
		at, level, milestone = m.phases[p].existing.span.Start, m.phases[p].existing.level, p.milestone
	}
	for i, p := range m.source.phases {
		existing := m.phases[p].existing
		switch {
		case existing.isUnarchived():
			at, level, milestone = existing.span.End, existing.level, p.milestone
			if lines := m.requirementLines(p); len(lines) > 0 {
				out.add(existing.listEnd, lines...)
			}
		case existing != nil:
		case i < first:
			out.add(at, append(m.phaseLines(p, level), "")...)
		default:
			if p.milestone != milestone && p.milestone != "" {
				out.add(at, "", "## Milestone "+p.milestone)
			}
			milestone = p.milestone
			out.add(at, append([]string{""}, m.phaseLines(p, level)...)...)
		}
	}
	return out.apply(doc, "# Roadmap")
}

func (m *merger) phaseName(p *phase) string {
	return "Phase " + m.phases[p].id + " — " + cmp.Or(planning.PlainLine(p.title, longestTitle), m.phases[p].id)
}

func (m *merger) phaseLines(p *phase, level int) []string {
	lines := []string{strings.Repeat("#", min(level, deepestLevel)) + " " + m.phaseName(p), newSourceNote(m.origin, p.key, p.title).String()}
	if goal := planning.PlainLine(p.goal, longestRequirement); goal != "" {
		lines = append(lines, "", "Outcome: "+goal)
	}
	for _, part := range [][]string{blockQuote("", p.notes), m.requirementLines(p)} {
		if len(part) > 0 {
			lines = append(append(lines, ""), part...)
		}
	}
	return lines
}

// requirementLines sets apart those that no task serves, which may be in this
// phase only because they had none.
func (m *merger) requirementLines(p *phase) []string {
	var served, uncovered, keys []string
	for _, r := range m.newRequirements(p) {
		lines := []string{"- " + m.requirements[r].id + ": " + requirementText(r)}
		// Without the blank line, the notes would be read as more of the text.
		if notes := blockQuote("  ", r.notes); len(notes) > 0 {
			lines = append(append(lines, ""), notes...)
		}
		if m.cited[looseKey(r.key)] {
			served = append(served, lines...)
		} else {
			uncovered, keys = append(uncovered, lines...), append(keys, r.key)
		}
	}
	if len(uncovered) == 0 {
		return served
	}
	// Right below a requirement, the note would be read as more of its text.
	if len(served) > 0 || m.phases[p].existing != nil {
		served = append(served, "")
	}
	return slices.Concat(served, []string{uncoveredPrefix + strings.Join(keys, ", "), ""}, uncovered)
}
