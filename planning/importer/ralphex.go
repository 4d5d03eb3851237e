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

func ralphex() kind {
	return kind{
		name: "ralphex", sign: `"### Task N:" headings`,
		places: []string{"docs/plans/completed/*.md", "plans/completed/*.md", "completed/*.md", "docs/plans/*.md", "plans/*.md", "*.md"},
		accepts: func(t *tree, file string) bool {
			doc := markdown.Parse(t.text(file))
			found := sections(doc, ralphexTask().MatchString)
			return slices.ContainsFunc(boxes(doc), func(b box) bool { return inAny(found, b) })
		},
		read: readRalphex,
	}
}

func inAny(found []section, b box) bool {
	return slices.ContainsFunc(found, func(s section) bool { return s.holds(b.Line.Number) })
}

func readRalphex(t *tree, file string, s *Source) {
	doc := markdown.Parse(t.text(file))
	all, found := boxes(doc), sections(doc, ralphexTask().MatchString)
	s.name = datePrefix().ReplaceAllString(s.name, "")
	s.findStrays(doc, ralphexID())
	var shared []string
	for _, part := range sections(doc, func(title string) bool { return isOneOf(title, "overview", "context", "validation commands") }) {
		shared = append(shared, "The plan's "+strings.ToLower(part.title)+":\n"+without(doc, part.lines, nil))
	}
	for i, part := range found {
		m := ralphexTask().FindStringSubmatch(part.title)
		item := &task{key: m[1], id: tag(s.name) + "-" + m[1], title: m[2], notes: without(doc, part.lines, nil)}
		// ralphex passes over a box that only shows how a box is written.
		steps := slices.DeleteFunc(slices.Clone(part.boxes(all)), func(b box) bool { return !b.done && strings.Contains(b.text, "[ ]") })
		item.done = !slices.ContainsFunc(steps, func(b box) bool { return !b.done }) && (len(steps) > 0 || folderName(file) == "completed")
		if !item.done {
			item.notes = paragraphs(append([]string{item.notes}, shared...)...)
		}
		if i > 0 {
			item.after = []*task{s.tasks[i-1]}
		}
		s.tasks = append(s.tasks, item)
	}
	s.remarkOnBoxes(all, func(b box) bool { return inAny(found, b) })
}
