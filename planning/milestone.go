package planning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kelix/markdown"
)

// MilestoneStatus is a milestone with its phases.
type MilestoneStatus struct {
	Milestone
	Phases []*PhaseStatus
}

// Milestones returns the roadmap's milestones. Phases before the first heading
// of one make a milestone too, with no line and the next free ID.
func (p *Plan) Milestones() []MilestoneStatus {
	all := []MilestoneStatus{{}}
	for _, milestone := range p.roadmap.milestones {
		all = append(all, MilestoneStatus{Milestone: milestone})
	}
	for _, phase := range p.Phases {
		i := len(all) - 1
		for all[i].Line > phase.Line {
			i--
		}
		all[i].Phases = append(all[i].Phases, phase)
	}
	if len(all[0].Phases) == 0 {
		return all[1:]
	}
	all[0].ID = nextFreeID("v0", p.hasMilestone)
	if len(all) > 1 && !p.hasMilestone("v0") && all[1].ID == "v1" {
		all[0].ID = "v0"
	}
	return all
}

func (p *Plan) hasMilestone(id string) bool {
	return slices.ContainsFunc(slices.Concat(p.roadmap.milestones, p.Archive().roadmap.milestones), func(m Milestone) bool { return strings.EqualFold(m.ID, id) })
}

// NextMilestoneID returns the ID that a new milestone would get.
func (p *Plan) NextMilestoneID() string {
	last := "v0"
	for _, milestone := range slices.Concat(p.Archive().Milestones(), p.Milestones()) {
		if strings.TrimRight(milestone.ID, digits) != milestone.ID {
			last = milestone.ID
		}
	}
	return nextFreeID(last, p.hasMilestone)
}

// WithMilestone returns the roadmap with a new milestone after all that it
// has, and the new ID. A title that starts with a version names the ID.
func (p *Plan) WithMilestone(title string) (roadmap, id string, err error) {
	id = p.NextMilestoneID()
	first, rest, _ := strings.Cut(strings.TrimSpace(title), " ")
	if version := strings.TrimRight(first, ":"); rest != "" && validID(version) && hasDigit(version) && strings.TrimRight(version, digits+".") == "v" {
		if id, title = version, strings.TrimLeft(rest, " -–—:"); p.hasMilestone(id) {
			return "", "", fmt.Errorf("there is a milestone %s already", id)
		}
	}
	var section markdown.Span
	level := 2
	if all := p.Milestones(); len(all) > 0 {
		first, last := all[len(all)-1].headingLines()
		section, level = p.roadmap.section(first, last), p.roadmap.headingLevel(all[len(all)-1].Line, level)
	}
	return p.roadmap.withHeading(section, level, "Milestone", id, title), id, nil
}

// Part names the milestone's part of the archive.
func (m MilestoneStatus) Part() string {
	if validID(m.ID) && m.ID != Removed {
		return m.ID
	}
	return "milestone-" + Fingerprint(m.ID)
}

// headingLines returns those of the milestone's first heading and its last.
func (m MilestoneStatus) headingLines() (first, last int) {
	if len(m.Phases) == 0 {
		return m.Line, m.Line
	}
	return cmp.Or(m.Line, m.Phases[0].Line), m.Phases[len(m.Phases)-1].Line
}
