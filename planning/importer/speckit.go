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
	specKitTask = lazy.Regexp("^(?:\\[\\w+\\]\\s*)*(\\*\\*|`|\\[)?(?:Task )?(T-?\\d+(?:[.-]\\d+)*[A-Za-z]?\\d?|TXXX)\\b(\\*\\*|`|\\])?[:.]?(\\*\\*)?\\s*")
	specKitTag  = lazy.Regexp("^`?\\[(P|US\\d+\\w*(?:[,/+] ?US\\d+)*)\\]`?\\s*")
	finalPhase  = lazy.Regexp(`(?i)^[^\pL\pN]*(?:final phase|phase final)\b(.*)$`)
)

func specKit() format {
	return format{
		name: "Spec Kit", lookFor: "tasks.md with spec.md", mainFile: "tasks.md",
		mainGlobs:  []string{"tasks.md", "specs/*/tasks.md", ".specify/specs/*/tasks.md", "[0-9]*/tasks.md"},
		otherGlobs: []string{"spec.md", "plan.md", "research.md", "data-model.md", "quickstart.md", "contracts", "checklists"},
		specs:      []string{"spec.md"},
		accepts: func(t *fileReader, file string) bool {
			if path.Base(file) != "tasks.md" {
				return false
			}
			doc := markdown.Parse(t.text(file))
			hasIDs := len(tasksWithID(doc, checkboxes(doc), specKitTaskID)) > 0
			if t.exists(sibling(file, "spec.md")) {
				return hasIDs || !t.exists(sibling(file, "requirements.md"))
			}
			return hasIDs && !kiro().accepts(t, file) && len(sections(doc, phaseHeading().MatchString)) > 0
		},
		read: readSpecKit,
	}
}

func specKitTaskID(text string) string { return submatch(specKitTask(), text, 2) }

func readSpecKit(t *fileReader, file string, s *Source) {
	doc := markdown.Parse(t.text(file))
	all := checkboxes(doc)
	s.findMissedIDs(doc, specKitID())
	taken := tasksWithID(doc, all, specKitTaskID)
	if len(taken) == 0 {
		taken = tasksWithoutID(doc, all)
	}
	if len(taken) == 0 {
		return
	}
	s.name = folderName(file)
	s.warnOfSkippedSteps(all, taken)
	s.requirements = specRequirements(markdown.Parse(t.text(sibling(file, "spec.md"))))
	lines := byLine(taken)
	starts := s.readSpecKitPhases(doc, taken)
	var current *phase
	for _, line := range doc.Lines {
		current = cmp.Or(starts[line.Number], current)
		if b, ok := lines[line.Number]; ok {
			item := s.specKitItem(b, b.notes(doc, lines))
			item.phase = current
			s.tasks = append(s.tasks, item)
		}
	}
	s.readOrder(doc, taken)
	s.leaveOutCancelled()
	s.orderToDependencies()
	s.ensurePhase(doc)
	finished := allDone(s.tasks)
	for _, r := range s.requirements {
		r.done = finished
	}
	s.placeRequirements(s.lastPhase())
}

// readSpecKitPhases returns the phases by the line on which they start.
func (s *Source) readSpecKitPhases(doc markdown.Document, tasks []checkbox) map[int]*phase {
	starts, lines := map[int]*phase{}, byLine(tasks)
	for _, part := range sections(doc, func(title string) bool { return phaseHeading().MatchString(title) || finalPhase().MatchString(title) }) {
		p := &phase{key: "final", title: part.title}
		if m := phaseHeading().FindStringSubmatch(part.title); m != nil {
			p.key, p.title = m[1], cmp.Or(m[2], part.title)
		}
		// After the last task, or under a number that is taken, a phase with no
		// tasks is only a heading about a phase.
		isEmpty := len(part.checkboxes(tasks)) == 0
		p.done = isEmpty && !slices.ContainsFunc(part.lines, looksLikeTask)
		if isEmpty && (s.phase(p.key) != nil || part.line > tasks[len(tasks)-1].Line.Number) {
			continue
		}
		p.goal, _ = field(part.lines, "goal", "purpose")
		p.context = textWithout(doc, slices.DeleteFunc(slices.Clone(part.lines), func(l markdown.Line) bool {
			_, isTask := lines[l.Number]
			return l.Kind == markdown.Title && !isTask
		}), lines)
		starts[part.line], s.phases = p, append(s.phases, p)
	}
	if len(s.phases) > 0 {
		starts[1] = cmp.Or(starts[1], s.phases[0]) // tasks above the first phase must not run last
	}
	return starts
}

// looksLikeTask keeps a phase open whose tasks are written in an unknown way.
func looksLikeTask(line markdown.Line) bool {
	return strings.Contains(line.Text, "[ ]") || specKitID().MatchString(line.Text)
}

func (s *Source) specKitItem(b checkbox, notes string) *task {
	item := &task{title: b.text, done: b.done, cancelled: b.cancelled, section: b.heading}
	reopened := ""
	if m := specKitTask().FindStringSubmatch(b.text); m != nil {
		item.key, item.title = strings.TrimSuffix(m[2], "TXXX"), trimSeparator(b.text[len(m[0]):])
		if m[1] == "**" && m[3]+m[4] == "" {
			reopened = m[1]
		}
	} else if m := namedTask().FindStringSubmatch(b.text); m != nil {
		item.key, item.title, item.deps = m[1], trimSeparator(b.text[len(m[0]):]), numberedDeps(notes)
	}
	if strings.Contains(b.text, "[P]") {
		item.ordering = parallel
	}
	var tags []string
	for m := specKitTag().FindStringSubmatch(item.title); m != nil; m = specKitTag().FindStringSubmatch(item.title) {
		item.title = strings.TrimPrefix(item.title[len(m[0]):], ": ")
		if m[1] != "P" {
			tags = append(tags, "User story "+m[1])
		}
	}
	item.title = strings.TrimSpace(strings.TrimPrefix(reopened+item.title, "****"))
	item.notes = paragraphs(notes, strings.Join(tags, ", "))
	item.deps = append(item.deps, statedDeps(taskRange(), b.text+"\n"+notes)...)
	item.reqs = slices.DeleteFunc(references(requirementRange(), b.text+"\n"+notes), func(key string) bool { return !strings.HasPrefix(key, "FR-") && s.requirement(key) == nil })
	return item
}
