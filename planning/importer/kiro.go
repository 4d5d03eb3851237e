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
	kiroTask        = lazy.Regexp(`^(\\?\*\s+)?(?:\*\*)?(?:Task\s+)?(\d+[a-zA-Z]?(?:\.(?:\d+[a-zA-Z]?|[a-z]))*)(?:\\?[.:)])?(?:\*\*)?(\\?\*)?[\s\x{a0}]+(.*)$`)
	kiroRequirement = lazy.Regexp(`(?i)^[^\pL]*(?:requirement|requisito|需求|要件|요구사항)\s*(\d+(?:\.\d+)*)\b(.*)$`)
	kiroCitation    = lazy.Regexp(`(?im)(?:^|[_*(]|validates:?\s)(?:requirements?|requisitos?|需求|要件|요구사항)[*_]*[:：]?[*_]*\s*(\d.*|all(?: requirements)?\s*(?:[_*(.]|$))`)
	namedCitation   = lazy.Regexp(`\b[A-Z][A-Z-]*-\d+(?:\.\d+)*[, ]*`)
	kiroNumbers     = lazy.Regexp(`\b(\d+)(?:\.(\d+))?(?:` + rangeMark + `(\d+)(?:\.(\d+))?)?`)
	kiroDeps        = lazy.Regexp(`(?i)\b(?:dependencies|depends on)[*_]*:?[*_]*\s*((?:(?:tasks?|and|\d+[a-z]?(?:\.\d+[a-z]?)*\b|[,&–-])[ \t]*)+)`)
	taskNumber      = lazy.Regexp(`(\d+[a-z]?(?:\.\d+[a-z]?)*)(?:\s*[–-]\s*(\d+[a-z]?(?:\.\d+[a-z]?)*))?`)
	checkpoint      = lazy.Regexp(`(?i)^(?:final )?checkpoint\b`)
	parenthesis     = lazy.Regexp(`\([^)]*\)`)
)

func kiro() format {
	return format{
		name: "Kiro", lookFor: "tasks.md with requirements.md", mainFile: "tasks.md",
		mainGlobs:  []string{"tasks.md", ".kiro/specs/*/tasks.md", "specs/*/tasks.md", "*/tasks.md"},
		otherGlobs: []string{"requirements.md", "design.md", "bugfix.md", ".config.kiro"},
		specs:      []string{"requirements.md"},
		accepts: func(t *fileReader, file string) bool {
			return path.Base(file) == "tasks.md" && (t.exists(sibling(file, "requirements.md")) || strings.Contains(file, ".kiro/"))
		},
		read: readKiro,
	}
}

func readKiro(t *fileReader, file string, s *Source) {
	doc := markdown.Parse(t.text(file))
	all := checkboxes(doc)
	s.findMissedIDs(doc, kiroID())
	taken := slices.DeleteFunc(slices.Clone(all), func(b checkbox) bool { return !kiroTask().MatchString(b.text) })
	if len(taken) == 0 {
		taken = tasksWithoutID(doc, all)
	}
	if len(taken) == 0 {
		return
	}
	s.name = folderName(file)
	s.warnOfSkippedSteps(all, taken)
	criteria := s.readKiroRequirements(markdown.Parse(t.text(sibling(file, "requirements.md"))))
	lines, byKey := byLine(taken), map[string]*task{}
	for _, b := range taken {
		item, optional := &task{title: b.text, done: b.done, cancelled: b.cancelled, section: b.heading, notes: b.notes(doc, lines)}, false
		if m := kiroTask().FindStringSubmatch(b.text); m != nil {
			item.key, item.title, optional = m[2], m[4], m[1]+m[3] != ""
		}
		if strings.Count(item.title, "**") == 1 {
			item.title = strings.Replace(item.title, "**", "", 1)
		}
		item.deps = numberedDeps(item.notes)
		s.linkCriteria(item, criteria)
		if optional {
			item.notes = paragraphs(item.notes, "The source marks this task as optional.")
		}
		if optional || checkpoint().MatchString(item.title) {
			item.ordering = nonBlocking
		}
		// Sub-tasks are often not indented, so it is the number that tells.
		if dot := strings.LastIndex(item.key, "."); dot > 0 && byKey[item.key[:dot]] != nil {
			byKey[item.key[:dot]].addSubtask(item, !optional)
		}
		byKey[item.key], s.tasks = item, append(s.tasks, item)
	}
	s.leaveOutCancelled()
	s.orderToDependencies()
	s.ensurePhase(doc)
	s.placeRequirements(s.lastPhase())
}

// readKiroRequirements returns the acceptance criteria, by numbers such as "2.1".
func (s *Source) readKiroRequirements(doc markdown.Document) map[string]string {
	criteria := map[string]string{}
	for _, part := range sections(doc, kiroRequirement().MatchString) {
		m := kiroRequirement().FindStringSubmatch(part.title)
		story, _ := field(part.lines, "user story", "objective")
		r := &requirement{key: "REQ-" + m[1], text: strings.ReplaceAll(paragraphs(trimSeparator(m[2]), story), "\n\n", " — ")}
		for _, item := range doc.Items {
			if number := strings.TrimRight(item.Marker, ".)"); part.containsLine(item.Line.Number) && !item.Nested && number != item.Marker {
				text := strings.Join(append([]string{item.Text}, wrappedLines(item)...), " ")
				criteria[m[1]+"."+number] = text
				r.text, r.notes = cmp.Or(r.text, text), r.notes+number+". "+text+"\n"
			}
		}
		s.requirements = append(s.requirements, r)
	}
	for _, r := range specRequirements(doc) {
		if s.requirement(r.key) == nil {
			s.requirements = append(s.requirements, r)
		}
	}
	return criteria
}

// linkCriteria links a task to the requirements that its notes name. An agent is not
// shown the criteria, so an open task gets those that it is to meet.
func (s *Source) linkCriteria(item *task, criteria map[string]string) {
	var quoted []string
	item.reqs = slices.DeleteFunc(references(requirementRange(), item.title+"\n"+item.notes), func(key string) bool { return s.requirement(key) == nil })
	// The number in NFR-1 is not that of requirement 1.
	numbered := namedCitation().ReplaceAllString(item.title+"\n"+item.notes, "")
	for _, citation := range kiroCitation().FindAllStringSubmatch(numbered, -1) {
		if strings.HasPrefix(strings.ToLower(citation[1]), "all") {
			for _, r := range s.requirements {
				item.reqs = append(item.reqs, r.key)
			}
		}
		for _, m := range kiroNumbers().FindAllStringSubmatch(parenthesis().ReplaceAllString(strings.ReplaceAll(citation[1], "_", " "), ""), -1) {
			keys, numbers := citedRange(m[1], m[2], m[3], m[4])
			item.reqs = append(item.reqs, keys...)
			for _, number := range numbers {
				if criteria[number] != "" && !item.done {
					quoted = append(quoted, "Criterion "+number+": "+criteria[number])
				}
			}
		}
	}
	if len(s.requirements) == 0 {
		item.reqs = nil // a bug fix's numbers point into prose
	}
	item.notes = paragraphs(item.notes, strings.Join(quoted, "\n"))
}

// citedRange spells out "2", "2.1", "2-4", "2.1-2.4" or "2.1-4".
func citedRange(first, firstCriterion, last, lastCriterion string) (requirements, criteria []string) {
	requirements, criteria = []string{"REQ-" + first}, []string{first + "." + firstCriterion}
	if firstCriterion != "" && lastCriterion == "" {
		last, lastCriterion = first, last
	}
	for _, n := range upTo(first, last) {
		requirements = append(requirements, fmt.Sprint("REQ-", n))
	}
	if last == first {
		for _, n := range upTo(firstCriterion, lastCriterion) {
			criteria = append(criteria, fmt.Sprint(first, ".", n))
		}
	}
	return requirements, criteria
}

// numberedDeps reads a phrase such as "Dependencies: Tasks 1-3, 4.2".
func numberedDeps(notes string) []string {
	var keys []string
	for _, phrase := range kiroDeps().FindAllStringSubmatch(notes, -1) {
		for _, m := range taskNumber().FindAllStringSubmatch(phrase[1], -1) {
			keys = append(keys, m[1])
			for _, n := range upTo(m[1], m[2]) {
				keys = append(keys, fmt.Sprint(n))
			}
			if m[2] != "" {
				keys = append(keys, m[2])
			}
		}
	}
	return keys
}
