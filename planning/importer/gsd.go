package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	gsdMilestone = lazy.Regexp(`(?i)^[^\pL]*(?:\pL+\s+)?(?:milestone:?\s*)?\b(v\d+(?:\.\d+)*)\b`)
	gsdFinished  = lazy.Regexp(`(?i)\s*(?:[✓✔✅]\x{FE0F}?\s*(?:complete\w*|done)?|[(\[](?:completed?|done|shipped)\b[^)\]]*[)\]]|[—–-]\s+(?:completed?|done|shipped)(?:\s+[\d-]+)?$)`)
	gsdComplete  = lazy.Regexp(`(?i)^[^\pL]*(?:completed?|done|shipped)\b|^[✓✔✅]`)
	gsdRow       = lazy.Regexp(`(?i)^\|[\s*~]*(?:phase\s+)?(\d+(?:\.\d+)*[a-z]?)(?:\.?\s|[:*|])`)
)

func gsd() format {
	return format{
		name: "GSD", lookFor: ".planning/", mainFile: "ROADMAP.md",
		mainGlobs:  []string{".planning/ROADMAP.md", ".gsd/ROADMAP.md", "ROADMAP.md"},
		otherGlobs: []string{".planning/*", "REQUIREMENTS.md", "STATE.md", "PROJECT.md", "phases"},
		accepts:    isGSDRoadmap,
		read:       readGSD,
	}
}

// isGSDRoadmap also knows GSD's files in a folder of another name.
func isGSDRoadmap(t *fileReader, file string) bool {
	if path.Base(file) != "ROADMAP.md" || folderName(file) == ".gsd" && strings.Contains(t.text(sibling(file, "state.json")), `"phases"`) {
		return false
	}
	if isOneOf(folderName(file), ".planning", ".gsd") {
		return true
	}
	text := t.text(file)
	hasSigns := strings.Contains(text, "-PLAN.md") || t.exists(sibling(file, "STATE.md")) && t.exists(sibling(file, "REQUIREMENTS.md"))
	return hasSigns && len(sections(markdown.Parse(text), phaseHeading().MatchString)) > 0
}

// gsdReader gathers a plan that GSD spreads over many files.
type gsdReader struct {
	*Source
	files      *fileReader
	dir        string
	roadmap    markdown.Document
	checkboxes []checkbox
	// phaseRequirements holds the requirements that a phase lists, if it has such a line.
	phaseRequirements map[*phase][]string
	// listsRequirements holds the plans that say which requirements they serve.
	listsRequirements map[*task]bool
	// bodies holds the text of the plans that have a file.
	bodies map[*task]string
	waves  map[*task]int
	// cancelled holds the loose keys of the phases that are left out, and
	// cancelledRequirements the requirements that cancelled work names.
	cancelled, cancelledRequirements []string
}

func readGSD(t *fileReader, file string, s *Source) {
	doc := markdown.Parse(t.text(file))
	g := gsdReader{Source: s, files: t, dir: path.Dir(file), roadmap: doc, checkboxes: checkboxes(doc), phaseRequirements: map[*phase][]string{}, listsRequirements: map[*task]bool{}, bodies: map[*task]string{}, waves: map[*task]int{}}
	s.name = "gsd"
	g.readPhases()
	g.readPhaseList()
	g.readProgress()
	g.sortPhases()
	g.readFolders()
	slices.SortStableFunc(s.tasks, func(a, b *task) int { return cmp.Compare(s.position(a.phase), s.position(b.phase)) })
	g.findMissedIDs(doc, gsdID())
	g.dropCancelled()
	g.resolvePhaseStates()
	g.readRequirements()
}

func newGSDPhase(heading string) *phase {
	m := phaseHeading().FindStringSubmatch(heading)
	title := gsdFinished().ReplaceAllString(m[2], "")
	return &phase{
		key: m[1], title: strings.TrimSpace(strings.ReplaceAll(title, "(INSERTED)", "")),
		done: title != m[2] || strings.ContainsAny(heading, "✓✔✅"),
	}
}

func (g *gsdReader) readPhases() {
	found := sections(g.roadmap, phaseHeading().MatchString)
	for _, part := range found {
		p := newGSDPhase(part.title)
		plans := g.plansIn(part)
		if earlier := g.phase(p.key); earlier != nil && (len(plans) == 0 || len(g.tasksOf(earlier)) == 0) {
			p = earlier // a summary and its details
		} else {
			g.phases = append(g.phases, p)
		}
		goal, _ := field(part.lines, "goal")
		status, _ := field(part.lines, "status")
		p.goal, p.done, p.milestone = cmp.Or(p.goal, goal), p.done || gsdComplete().MatchString(status), g.milestoneOf(part)
		p.cancelled = p.cancelled || g.isCancelledPhase(part, status)
		p.notes = paragraphs(p.notes, gsdDetails(g.roadmap, part, byLine(plans)))
		if listed, ok := field(part.lines, "requirements", "requirements covered", "requirement ids"); ok {
			g.phaseRequirements[p] = references(requirementRange(), listed)
		}
		for _, b := range plans {
			plan := listedPlan(b, p, b.notes(g.roadmap, nil))
			g.setWave(plan, waveOf(part, b))
			g.tasks = append(g.tasks, plan)
		}
	}
	g.warnOfSkippedBoxes(g.checkboxes, func(b checkbox) bool { return inAny(found, b) || phaseHeading().MatchString(b.text) })
}

var gsdFieldLine = lazy.Regexp(`(?i)^\**(?:goal|plans|requirements|depends on|wave \d+)\**(?:[:：]|\s*\*|$)`)

// gsdDetails returns what a phase says beyond its goal and its links.
func gsdDetails(doc markdown.Document, part section, plans map[int]checkbox) string {
	return textWithout(doc, slices.DeleteFunc(slices.Clone(part.lines), func(l markdown.Line) bool { return gsdFieldLine().MatchString(l.Text) }), plans)
}

// resolvePhaseStates weighs what is said of a phase against its plans. GSD often
// finishes a phase without ticking any; but where it has ticked some, an open
// one was added later.
func (g *gsdReader) resolvePhaseStates() {
	for _, p := range g.phases {
		plans := g.tasksOf(p)
		if p.done && len(plans) > 0 && !slices.ContainsFunc(plans, func(t *task) bool { return t.done }) {
			g.warnings.add("phase %s is marked complete, so its unticked plans are claimed", p.key)
			for _, plan := range plans {
				plan.done = true
			}
		}
		p.done = p.done && (len(plans) == 0 || allDone(plans))
		for _, plan := range plans {
			g.setPlanNotes(plan)
		}
		g.linkWaves(p)
	}
}
