package importer

import (
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	ralphexTask = lazy.Regexp(`^(?:Task|Iteration)\s+(\d[\w.]*)\s*[:：]\s*(.*)$`)
	datePrefix  = lazy.Regexp(`^\d{4}-?\d\d-?\d\d[-_]?`)
)

func ralphex() format {
	return format{
		name: "ralphex", lookFor: `"### Task N:" headings`,
		mainGlobs: []string{"docs/plans/completed/*.md", "plans/completed/*.md", "completed/*.md", "docs/plans/*.md", "plans/*.md", "*.md"},
		accepts: func(t *fileReader, file string) bool {
			doc := markdown.Parse(t.text(file))
			found := sections(doc, ralphexTask().MatchString)
			return slices.ContainsFunc(checkboxes(doc), func(b checkbox) bool { return inAny(found, b) })
		},
		read: readRalphex,
	}
}

func inAny(found []section, b checkbox) bool {
	return slices.ContainsFunc(found, func(s section) bool { return s.containsLine(b.Line.Number) })
}

func readRalphex(t *fileReader, file string, s *Source) {
	doc := markdown.Parse(t.text(file))
	all, found := checkboxes(doc), sections(doc, ralphexTask().MatchString)
	s.name = datePrefix().ReplaceAllString(s.name, "")
	s.findMissedIDs(doc, ralphexID())
	var shared []string
	for _, part := range sections(doc, func(title string) bool { return isOneOf(title, "overview", "context", "validation commands") }) {
		shared = append(shared, "The plan's "+strings.ToLower(part.title)+":\n"+textWithout(doc, part.lines, nil))
	}
	for i, part := range found {
		m := ralphexTask().FindStringSubmatch(part.title)
		item := &task{key: m[1], id: shortName(s.name) + "-" + m[1], title: m[2], notes: textWithout(doc, part.lines, nil)}
		// ralphex passes over a box that only shows how a box is written.
		steps := slices.DeleteFunc(slices.Clone(part.checkboxes(all)), func(b checkbox) bool { return !b.done && strings.Contains(b.text, "[ ]") })
		item.done = !slices.ContainsFunc(steps, func(b checkbox) bool { return !b.done }) && (len(steps) > 0 || folderName(file) == "completed")
		if !item.done {
			item.notes = paragraphs(append([]string{item.notes}, shared...)...)
		}
		if i > 0 {
			item.after = []*task{s.tasks[i-1]}
		}
		s.tasks = append(s.tasks, item)
	}
	s.warnOfSkippedBoxes(all, func(b checkbox) bool { return inAny(found, b) })
}
