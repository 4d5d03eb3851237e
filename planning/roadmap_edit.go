package planning

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kelix/markdown"
)

const roadmapTitle = "# Roadmap"

func (r Roadmap) headingIndex(line int) (index int) {
	return slices.IndexFunc(r.doc.Headings, func(h markdown.Heading) bool { return h.Line.Number == line })
}

// section returns the lines from one heading to the end of what stands under
// another, with a <details> that only they are in.
func (r Roadmap) section(firstHeading, lastHeading int) markdown.Span {
	lines, last := r.doc.Lines, r.headingIndex(lastHeading)
	from, to := firstHeading-1, len(lines)
	for _, later := range r.doc.Headings[last+1:] {
		if kind, _, _ := parseSection(later.Text); kind != "" || later.Level <= r.doc.Headings[last].Level {
			to = later.Line.Number - 1
			break
		}
	}
	is := func(i int, tag string) bool { return strings.HasPrefix(strings.ToLower(lines[i].Text), tag) }
	if from > 0 && is(from, "<summary") && is(from-1, "<details") {
		from--
	}
	depth := 0
	for i := from; i < to; i++ {
		if is(i, "<details") {
			depth++
		} else if is(i, "</details") {
			if depth--; depth < 0 {
				to = i
			}
		}
	}
	for to > lastHeading && (lines[to-1].Text == "" || lines[to-1].Text == "---" && to-1 > lastHeading || is(to-1, "<details")) {
		to--
	}
	return markdown.Span{Start: lines[from].Span.Start, End: lines[to-1].Span.End}
}

// without returns the roadmap less a section and the blank lines after it.
func (r Roadmap) without(section markdown.Span) string {
	for _, line := range r.doc.Lines {
		if line.Span.Start == section.End && line.Text == "" {
			section.End = line.Span.End
		}
	}
	return r.doc.Apply(markdown.Edit{Span: section})
}

// withHeading returns the roadmap with a heading after a section, or at its
// end if the section is empty.
func (r Roadmap) withHeading(after markdown.Span, level int, kind, id, title string) string {
	const longestTitle, deepest = 200, 6
	heading := fmt.Sprintf("%s %s %s — %s", strings.Repeat("#", min(level, deepest)), kind, id, PlainLine(title, longestTitle))
	if after.End == 0 {
		return markdown.Parse(headingIfEmpty(r.doc.Source, roadmapTitle)).Append(heading)
	}
	return r.doc.Apply(r.doc.InsertLines(after.End, "", heading))
}

// headingLevel returns that of the heading on a line, unless it has none to copy.
func (r Roadmap) headingLevel(line, fallback int) int {
	if i := r.headingIndex(line); i >= 0 && r.doc.Headings[i].Level <= 6 {
		return r.doc.Headings[i].Level
	}
	return fallback
}

// WithPhase returns the roadmap with a new phase after another, or with nil
// at its end, and the new ID. No other phase's ID changes.
func (p *Plan) WithPhase(title string, after *PhaseStatus, reserved func(id string) bool) (roadmap, id string) {
	taken := func(id string) bool { return p.Taken(id) || reserved(id) }
	r, level := p.roadmap, 3
	var section markdown.Span
	if after != nil {
		id, level, section = nextFreeID(after.ID+".0", taken), r.headingLevel(after.Line, level), r.section(after.Line, after.Line)
		return r.withHeading(section, level, "Phase", id, title), id
	}
	last := 0
	if n := len(p.Phases); n > 0 {
		last, level = p.Phases[n-1].Line, r.headingLevel(p.Phases[n-1].Line, level)
	}
	if n := len(r.milestones); n > 0 && r.milestones[n-1].Line > last {
		last = r.milestones[n-1].Line
	}
	if last > 0 {
		section = r.section(last, last)
	}
	id = p.nextPhaseID(taken)
	return r.withHeading(section, level, "Phase", id, title), id
}

// NextPhaseID returns an ID for a planner's phase. Like a task's, on a review
// branch it is one that the owner will not type meanwhile.
func (p *Plan) NextPhaseID() string {
	if p.options.Prefix != "" {
		return nextFreeID(p.options.Prefix+"P0", p.Taken)
	}
	return p.nextPhaseID(p.Taken)
}

func (p *Plan) nextPhaseID(taken func(string) bool) string {
	last := "P0"
	for _, phase := range slices.Concat(p.Archive().Phases, p.Phases) {
		if whole, _, _ := strings.Cut(phase.ID, "."); strings.TrimRight(whole, digits) != whole {
			last = whole
		}
	}
	return nextFreeID(last, taken)
}

// NextRequirementID returns an ID for a new requirement, above all in use.
func (p *Plan) NextRequirementID() string {
	highest, stem := 0, p.options.Prefix+"REQ-"
	for _, id := range slices.Concat(p.Archive().requirements.ids, p.requirements.ids) {
		number, _ := strconv.Atoi(strings.TrimPrefix(id, stem)) // 0 for an ID of another form
		highest = max(highest, number)
	}
	return nextFreeID(stem+strconv.Itoa(highest), p.Taken)
}

const digits = "0123456789"

// nextFreeID counts up the number at the end of an ID until the ID is free.
func nextFreeID(id string, taken func(string) bool) string {
	stem := strings.TrimRight(id, digits)
	width := len(id) - len(stem)
	number, err := strconv.ParseUint(id[len(stem):], 10, 32)
	if err != nil {
		number, width = 0, 0
	}
	for {
		number++
		if next := fmt.Sprintf("%s%0*d", stem, width, number); !taken(next) {
			return next
		}
	}
}

// KeepsPhases reports whether a merged roadmap has each requirement in a phase
// that one of the merged sides has it in.
func KeepsPhases(merged string, sides ...string) bool {
	places := func(source string) (places [][2]string) {
		roadmap, _ := ParseRoadmap(source) // one that cannot be read has none
		for _, phase := range roadmap.Phases {
			for _, requirement := range phase.Requirements {
				places = append(places, [2]string{phase.ID, requirement.ID})
			}
		}
		return places
	}
	var known [][2]string
	for _, side := range sides {
		known = append(known, places(side)...)
	}
	return !slices.ContainsFunc(places(merged), func(place [2]string) bool { return !slices.Contains(known, place) })
}
