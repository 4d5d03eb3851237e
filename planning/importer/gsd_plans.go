package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	planLine    = lazy.Regexp("(?i)^[*~`\\[]*(?:plan\\s+)?(\\d+(?:\\.\\d+)*[a-z]?-\\d+[a-z]?(?:\\.\\d+)?)(?:(?:-[\\w-]+)?-PLAN(?:\\.md)?)?[*`]*(?:\\]\\([^)]*\\))?(?::\\*\\*)?(.*)$")
	planFile    = lazy.Regexp(`^(?:(\d+(?:\.\d+)*[a-z]?)-)?(?:(\d+[a-z]?(?:\.\d+)?)-)?(?:[\w-]+-)?PLAN\.md$`)
	phaseFolder = lazy.Regexp(`^(?:phase-)?(\d+(?:\.\d+)*[a-z]?)(?:-|$)`)
	planNumber  = lazy.Regexp(`(\d+(?:\.\d+)*[a-z]?)(?:-[a-z][a-z0-9-]*?)?-(\d+[a-z]?)\b|^\d+$`)
	objective   = lazy.Regexp(`(?s)<objective>(.*?)</objective>`)
	gsdIncludes = lazy.Regexp(`(?s)<(?:execution_context|output)>.*?</(?:execution_context|output)>`)
	placeholder = lazy.Regexp(`(?i)^[\[(]?(?:TBD\b|to be planned|$)`)
)

// plansIn returns the checkboxes of a phase that are plans: those with a plan's
// number, and any that follow the label "Plans".
func (g *gsdReader) plansIn(part section) []checkbox {
	var plans []checkbox
	for _, b := range part.checkboxes(g.checkboxes) {
		if b.parent >= 0 || phaseHeading().MatchString(b.text) {
			continue
		}
		label := ""
		for _, line := range part.lines[:b.Line.Number-part.line-1] {
			if text := strings.ToLower(strings.Trim(line.Text, "#*_ ")); (line.Kind == markdown.Prose || line.Kind == markdown.Title) && !strings.HasPrefix(text, "wave") {
				label = text
			}
		}
		if planLine().MatchString(b.text) || strings.HasPrefix(label, "plans") || strings.HasPrefix(label, "tasks") {
			plans = append(plans, b)
		}
	}
	return plans
}

func listedPlan(b checkbox, p *phase, notes string) *task {
	plan := &task{title: b.text, done: b.done, phase: p, notes: notes}
	if m := planLine().FindStringSubmatch(b.text); m != nil {
		plan.key, plan.title = m[1], trimSeparator(m[2])
	}
	plan.cancelled = saysCancelled(b.text, plan.title, b.Box == nil) && (!b.done || cancelledLabel().MatchString(plan.title))
	return plan
}

// readFolders adds what the phases' own folders hold.
func (g *gsdReader) readFolders() {
	var unknownFolders []string
	for _, dir := range g.files.glob(g.dir, "milestones/*-phases/*", "phases/*") {
		m := phaseFolder().FindStringSubmatch(path.Base(dir))
		if m == nil {
			continue
		}
		p, isArchived := g.phase(m[1]), folderName(dir) != "phases"
		if p == nil && !isArchived {
			unknownFolders = append(unknownFolders, path.Base(dir))
		}
		// An archived folder may be that of an older phase with the same number.
		if p == nil || isArchived && !strings.HasPrefix(slug(p.title), path.Base(dir)[len(m[0]):]) {
			continue
		}
		for _, file := range g.files.glob(dir, "*CONTEXT.md") {
			p.context = paragraphs(p.context, g.files.text(file))
		}
		for _, file := range g.files.glob(dir, "*PLAN.md") {
			g.readPlan(file, p, m[1])
		}
	}
	g.warnings.addAbout(unknownFolders, "left out, as folders of phases that the roadmap does not have")
}

func (g *gsdReader) readPlan(file string, p *phase, prefix string) {
	m := planFile().FindStringSubmatch(path.Base(file))
	if m == nil {
		return
	}
	number := m[2]
	if number == "" && m[1] != prefix {
		number = m[1]
	}
	key := prefix + "-" + cmp.Or(number, "01")
	at := slices.IndexFunc(g.tasks, func(t *task) bool { return t.phase == p && looseKey(t.key) == looseKey(key) })
	if at < 0 {
		at, g.tasks = len(g.tasks), append(g.tasks, &task{key: key, phase: p})
	}
	plan := g.tasks[at]
	front, body := cutFrontMatter(g.files.text(file))
	g.bodies[plan] = body
	plan.done = plan.done || g.files.exists(strings.TrimSuffix(file, "PLAN.md")+"SUMMARY.md") || g.files.exists(sibling(file, key+"-SUMMARY.md"))
	plan.reqs = references(requirementRange(), strings.Join(frontMatterList(front, "requirements"), ", "))
	plan.cancelled = plan.cancelled || cancelledStatus().MatchString(strings.Join(frontMatterList(front, "status"), " "))
	g.setWave(plan, strings.Join(frontMatterList(front, "wave"), ""))
	g.listsRequirements[plan] = len(plan.reqs) > 0
	for _, dep := range frontMatterList(front, "depends_on") {
		if n := planNumber().FindStringSubmatch(dep); n != nil && n[1] != "" {
			dep = n[1] + "-" + n[2]
		} else if n != nil {
			dep = prefix + "-" + dep
		}
		plan.deps = append(plan.deps, dep)
	}
	if !plan.done && slices.Contains(frontMatterList(front, "autonomous"), "false") {
		g.warnings.add("%s has a checkpoint for a person, at which kelix will not pause", plan.key)
	}
}

// setPlanNotes gives a plan what an agent needs of it: all of its file, or else
// its phase's aims. A finished one keeps only its objective.
func (g *gsdReader) setPlanNotes(plan *task) {
	p, body, aim := plan.phase, g.bodies[plan], ""
	if m := objective().FindStringSubmatch(body); m != nil {
		aim = strings.TrimSpace(m[1])
	}
	if placeholder().MatchString(plan.title) {
		first, _, _ := strings.Cut(aim, "\n\n")
		if plan.title = cmp.Or(first, fmt.Sprintf("%s (%s)", p.title, cmp.Or(plan.key, "phase "+p.key))); body == "" && !plan.done {
			g.warnings.add("%s is only a placeholder in the source, so its task has just the phase's aims", cmp.Or(plan.key, "the plan of phase "+p.key))
		}
	}
	switch {
	case plan.done && aim != plan.title:
		plan.notes = paragraphs(plan.notes, aim)
	case plan.done:
	case body != "":
		plan.notes = paragraphs(plan.notes, gsdIncludes().ReplaceAllString(body, ""))
	case p.goal != "":
		plan.notes = paragraphs(plan.notes, "The phase's goal: "+p.goal, p.notes)
	default:
		plan.notes = paragraphs(plan.notes, p.notes)
	}
}

func cutFrontMatter(text string) (front, body string) {
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		if front, body, ok = strings.Cut(rest, "\n---"); ok {
			return front, body
		}
	}
	return "", text
}

// frontMatterList reads a top-level YAML key whose value is a word or a list of
// words, in either spelling.
func frontMatterList(front, key string) []string {
	_, rest, _ := strings.Cut("\n"+front, "\n"+key+":")
	var words []string
	for i, line := range strings.Split(rest, "\n") {
		if i > 0 && line != "" && !strings.ContainsAny(line[:1], " \t-]") {
			break
		}
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.SplitSeq(line, ",") {
			if word = strings.Trim(word, " \t-[]\"'"); word != "" && !isOneOf(word, "null", "none", "~") {
				words = append(words, word)
			}
		}
	}
	return words
}
