package importer

import (
	"slices"
	"strconv"
	"strings"
)

// milestoneOf returns the version in the heading that a phase stands under.
func (g *gsdReader) milestoneOf(part section) string {
	return submatch(gsdMilestone(), g.parentTitle(part), 1)
}

func (g *gsdReader) parentTitle(part section) string {
	for _, heading := range slices.Backward(g.roadmap.Headings) {
		if heading.Line.Number < part.line && heading.Level < part.level {
			return heading.Text
		}
	}
	return ""
}

// readPhaseList reads the overview's checkboxes. A finished phase that has no
// section is one that GSD has archived.
func (g *gsdReader) readPhaseList() {
	hasSections := len(g.phases) > 0
	var archived []string
	listed := map[int]*phase{}
	for i, b := range g.checkboxes {
		if p := listed[b.parent]; p != nil && planLine().MatchString(b.text) && !slices.ContainsFunc(g.tasksOf(p), func(t *task) bool { return t.key == listedPlan(b, p, "").key }) {
			g.tasks = append(g.tasks, listedPlan(b, p, b.notes(g.roadmap, nil)))
		}
		name, goal, _ := strings.Cut(strings.TrimLeft(b.text, "*~"), "**")
		if !phaseHeading().MatchString(name) {
			continue
		}
		p := newGSDPhase(name)
		p.done, p.goal = b.done, trimSeparator(goal)
		words := phaseHeading().FindStringSubmatch(name)[2] + "**" + goal
		p.cancelled = saysCancelled(b.text, words, b.Box == nil) && (!b.done || cancelledLabel().MatchString(words)) || cancelledTitle().MatchString(b.heading)
		if p.cancelled {
			g.cancelledRequirements = append(g.cancelledRequirements, references(requirementRange(), b.text)...)
		}
		switch known := g.phase(p.key); {
		case known != nil:
			// After a milestone the numbers may start again, so the title must agree.
			isSame := !g.isCollapsed(b) || strings.HasPrefix(p.title, known.title)
			known.done, known.cancelled = known.done || b.done && isSame, known.cancelled || p.cancelled && isSame
			listed[i] = known
		case b.done && hasSections && !p.cancelled:
			archived = append(archived, p.key)
		default:
			listed[i], g.phases = p, append(g.phases, p)
		}
	}
	g.warnings.addAbout(archived, "left out, as finished phases that the roadmap only lists")
}

func (g *gsdReader) isCollapsed(b checkbox) bool {
	before := g.roadmap.Source[:b.Span.Start]
	return strings.LastIndex(before, "<details") > strings.LastIndex(before, "</details")
}

// readProgress reads the table of phases. Of two rows for one number, the later
// is the present milestone's.
func (g *gsdReader) readProgress() {
	complete, cancelled := map[*phase]bool{}, map[*phase]bool{}
	for _, line := range g.roadmap.Lines {
		if m := gsdRow().FindStringSubmatch(line.Text); m != nil && g.phase(m[1]) != nil {
			cancelled[g.phase(m[1])] = strings.HasPrefix(strings.TrimLeft(line.Text, "|* "), "~~") || slices.ContainsFunc(cells(line.Text)[1:], func(cell string) bool {
				return cancelledStatus().MatchString(cell) && cancelledLabel().MatchString(cell)
			})
			complete[g.phase(m[1])] = slices.ContainsFunc(strings.Split(line.Text, "|")[2:], func(cell string) bool {
				return len(strings.Fields(cell)) <= 3 && gsdComplete().MatchString(strings.TrimSpace(cell))
			})
		}
	}
	for p, done := range complete {
		p.done, p.cancelled = p.done || done, p.cancelled || cancelled[p] && !done
	}
}

// sortPhases puts phases in numeric order, as GSD runs them, unless a number
// is used twice.
func (g *gsdReader) sortPhases() {
	numbers := map[*phase][]int{}
	for _, p := range g.phases {
		for part := range strings.SplitSeq(p.key, ".") {
			n, err := strconv.Atoi(part)
			if err != nil || g.phase(p.key) != p {
				return
			}
			numbers[p] = append(numbers[p], n)
		}
	}
	slices.SortStableFunc(g.phases, func(a, b *phase) int { return slices.Compare(numbers[a], numbers[b]) })
}
