package importer

import (
	"cmp"
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	leadingMarks = lazy.Regexp(`^(?:[^\pL\pN\[*` + "`" + `~]|\[[ xX~/✓✔-]\]|\*\s)+`)
	tickMark     = lazy.Regexp(`^[^\pL\pN]*(?:\[[xX]\]|[✓✔✅☑])|\s(?:\[[xX]\]|[✓✔✅☑]\x{FE0F}?(?:\s*(?i:done|completed?))?|[(\[](?i:done|completed?)[)\]]|[—–-] (?i:done|completed?))[*\s]*$`)
	// taskMention knows a line that starts with an ID only to speak of that task.
	taskMention = lazy.Regexp(`^\S+?[*` + "`" + `]*(?:\s*[,&/+→–-]\s*\**T-?\d|\s*(?:→|-+>)|(?:\s+\([^)]*\))?:?\s+(?:and|blocks?|before|after|depends?|requires?|must|can|is|was|has|should|through|to)\s)`)
	namedTask   = lazy.Regexp(`(?i)^\**task[\s-]*(\d+[a-z]?(?:\.\d+[a-z]?)*)\b\**[:.]?\**\s*`)
	reviewTitle = lazy.Regexp(`(?i)^[^\pL]*(?:(?:\pL+ ){0,2}(?:validation|completeness|quality|review) (?:checklist|gates?)|acceptance criteria|success criteria|definition of done)[^\pL]*$`)
	orderTitle  = lazy.Regexp(`(?i)^[^\pL]*(?:(?:task|phase|user story|key) )?(?:dependenc|critical path|execution order)`)
)

// taskWithoutCheckbox is a task that is written with no checkbox of its own.
type taskWithoutCheckbox struct {
	checkbox
	form int
}

// The forms, from the one that is most surely a task's definition.
const (
	asHeading = iota
	asBoldLine
	asRow
	asPlainLine
)

// tasksWithID returns the checkboxes that start with an ID, and the headings,
// bold lines, table rows and plain lines that do. Plans repeat their IDs in
// summaries, so an ID with no checkbox is taken once, in its surest form.
func tasksWithID(doc markdown.Document, all []checkbox, idOf func(text string) string) []checkbox {
	idBoxes := slices.DeleteFunc(slices.Clone(all), func(b checkbox) bool { return idOf(b.text) == "" })
	seen, covered, taken := map[string]bool{}, map[int]bool{}, slices.Clone(idBoxes)
	take := func(b checkbox) {
		seen[looseKey(idOf(b.text))] = true
		for _, line := range b.Body {
			covered[line.Number] = true
		}
	}
	for _, b := range taken {
		take(b)
	}
	found, phases := findTasksWithoutCheckbox(doc, idOf), sections(doc, phaseHeading().MatchString)
	slices.SortStableFunc(found, func(a, b taskWithoutCheckbox) int { return cmp.Compare(a.form, b.form) })
	for _, c := range found {
		body := section{line: c.Line.Number, lines: c.Body}
		isGroup := len(body.checkboxes(idBoxes)) > 0
		isAside := c.form != asHeading && (len(idBoxes) > 0 || c.form != found[0].form) && !inAny(phases, c.checkbox)
		if seen[looseKey(idOf(c.text))] || covered[c.Line.Number] || isGroup || isAside {
			continue
		}
		steps := body.checkboxes(all)
		if status, ok := field(c.Body, "status", "状态"); ok {
			c.done, c.cancelled = c.done || saysDone(status), cancelledStatus().MatchString(status)
		} else if len(steps) > 0 {
			c.done = c.done || !slices.ContainsFunc(steps, func(b checkbox) bool { return !b.done })
		}
		take(c.checkbox)
		taken = append(taken, c.checkbox)
	}
	slices.SortFunc(taken, func(a, b checkbox) int { return cmp.Compare(a.Line.Number, b.Line.Number) })
	return taken
}

func saysDone(status string) bool {
	status = strings.Trim(status, "*` ")
	return !strings.HasPrefix(status, "[ ]") && (isFinished(status) || isOneOf(status, "完成", "已完成", "完了") || gsdComplete().MatchString(status) || tickMark().MatchString(status))
}

func findTasksWithoutCheckbox(doc markdown.Document, idOf func(string) string) []taskWithoutCheckbox {
	var found []taskWithoutCheckbox
	add := func(form int, line markdown.Line, raw string, body []markdown.Line) *taskWithoutCheckbox {
		text := leadingMarks().ReplaceAllString(raw, "")
		heading := headingAbove(doc, line.Number)
		if idOf(text) == "" || taskMention().MatchString(text) || form != asHeading && orderTitle().MatchString(heading) {
			return &taskWithoutCheckbox{}
		}
		b := checkbox{Item: markdown.Item{Line: line, Body: body}, text: tickMark().ReplaceAllString(text, ""), done: tickMark().MatchString(raw), heading: heading, parent: -1}
		found = append(found, taskWithoutCheckbox{b, form})
		return &found[len(found)-1]
	}
	startsTask := func(text string) bool { return idOf(leadingMarks().ReplaceAllString(text, "")) != "" }
	for _, part := range sections(doc, startsTask) {
		add(asHeading, doc.Lines[part.line-1], part.title, beforeReview(part.lines))
	}
	for _, item := range doc.Items {
		if item.Box == nil && !unknownBox().MatchString(item.Text) {
			add(asPlainLine, item.Line, item.Text, item.Body)
		}
	}
	var header []string
	for i, line := range doc.Lines {
		switch {
		case line.Kind != markdown.Prose:
			header = nil
		case strings.HasPrefix(line.Text, "|") && header == nil:
			header = cells(line.Text)
		case strings.HasPrefix(line.Text, "|"):
			r := readRow(header, cells(line.Text), startsTask)
			c := add(asRow, line, r.text, nil)
			c.done, c.cancelled, c.columns = c.done || r.done, r.cancelled, r.columns
		case startsTask(line.Text):
			rest, form := doc.Lines[i+1:], asPlainLine
			end := slices.IndexFunc(rest, func(l markdown.Line) bool {
				return l.Kind == markdown.Title || l.Text == "---" || l.Kind == markdown.Prose && startsTask(l.Text)
			})
			if end >= 0 {
				rest = rest[:end]
			}
			if strings.Contains(line.Text, "**") {
				form = asBoldLine
			}
			add(form, line, line.Text, beforeReview(rest))
		}
	}
	return found
}

// beforeReview ends a task's text at a phase or at a checklist about the whole
// plan, whose ticks say nothing of the task.
func beforeReview(lines []markdown.Line) []markdown.Line {
	if end := slices.IndexFunc(lines, func(l markdown.Line) bool {
		return l.Kind == markdown.Title && phaseHeading().MatchString(l.Text) ||
			l.Kind != markdown.ListItem && reviewTitle().MatchString(l.Text) && strings.Contains(strings.ToLower(l.Text), "checklist")
	}); end >= 0 {
		return lines[:end]
	}
	return lines
}

func headingAbove(doc markdown.Document, line int) string {
	at, _ := slices.BinarySearchFunc(doc.Headings, line, func(h markdown.Heading, line int) int { return cmp.Compare(h.Line.Number, line) })
	if at == 0 {
		return ""
	}
	return doc.Headings[at-1].Text
}

// tasksWithoutID reads a plan that lacks its tool's IDs: it has headings such
// as "Task 1", or else its outer checkboxes are tasks, unless they review the plan.
func tasksWithoutID(doc markdown.Document, all []checkbox) []checkbox {
	if named := tasksWithID(doc, all, namedTaskID); len(named) > 0 {
		return named
	}
	return slices.DeleteFunc(slices.Clone(all), func(b checkbox) bool { return b.parent >= 0 || reviewTitle().MatchString(b.heading) })
}

func namedTaskID(text string) string { return submatch(namedTask(), text, 1) }

// warnOfSkippedSteps names the open checkboxes that no open task will bring to an agent.
func (s *Source) warnOfSkippedSteps(all, taken []checkbox) {
	lines, owner := byLine(taken), map[int]checkbox{}
	for _, t := range taken {
		for _, line := range t.Body {
			owner[line.Number] = t
		}
	}
	var outside, within []string
	for _, b := range all {
		t, isStep := owner[b.Line.Number]
		switch _, isTask := lines[b.Line.Number]; {
		case isTask || b.done:
		case !isStep:
			outside = append(outside, excerpt(b.text))
		case t.done:
			within = append(within, excerpt(t.text))
		}
	}
	s.warnings.addAbout(outside, "left out, as open checkboxes outside any task")
	s.warnings.addAbout(slices.Compact(within), "claimed though a checkbox in them is open, so look at them before you attest")
}
