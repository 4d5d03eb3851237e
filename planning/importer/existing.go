package importer

import (
	"slices"

	"kelix/markdown"
	"kelix/planning"
)

// existingItem is a task or a phase that the plan has already.
type existingItem struct {
	incoming
	archived     bool
	deleted      bool // by the owner; it then counts as archived too
	ticked       bool
	requirements []planning.Requirement
	uncovered    []string
	// These say where to write beside it, and mean nothing if it is archived.
	span    markdown.Span
	margin  string // a task's indentation
	level   int    // of a phase's heading
	listEnd int    // where a phase's next requirement goes
}

func existingTasks(backlog string, archived bool) []existingItem {
	parsed, _ := planning.ParseBacklog(backlog) // the caller has refused a plan that cannot be read
	doc := markdown.Parse(backlog)
	items := itemsByLine(doc)
	entries := make([]existingItem, len(parsed.Tasks))
	for i, t := range parsed.Tasks {
		item := items[t.Line]
		entries[i] = existingItem{incoming: incoming{findSourceNote(t.Notes), t.ID, t.Title}, archived: archived, ticked: t.Ticked, span: item.Span, margin: doc.Margin(item.Line)}
	}
	return entries
}

func existingPhases(roadmap string, archived bool) []existingItem {
	parsed, _ := planning.ParseRoadmap(roadmap) // as for the backlog
	doc := markdown.Parse(roadmap)
	items := itemsByLine(doc)
	entries := make([]existingItem, len(parsed.Phases))
	for i, p := range parsed.Phases {
		at := slices.IndexFunc(doc.Headings, func(h markdown.Heading) bool { return h.Line.Number == p.Line })
		heading, end := doc.Headings[at], len(doc.Lines)
		for _, next := range doc.Headings[at+1:] {
			if next.Level <= heading.Level || i+1 < len(parsed.Phases) && next.Line.Number == parsed.Phases[i+1].Line {
				end = next.Line.Number - 1
				break
			}
		}
		for doc.Lines[end-1].Text == "" {
			end--
		}
		span := markdown.Span{Start: heading.Line.Span.Start, End: doc.Lines[end-1].Span.End}
		entries[i] = existingItem{
			incoming: incoming{findSourceNote(roadmap[span.Start:span.End]), p.ID, p.Title},
			archived: archived, requirements: p.Requirements, span: span, level: heading.Level, listEnd: span.End,
			uncovered: findUncovered(roadmap[span.Start:span.End]),
		}
		if n := len(p.Requirements); n > 0 {
			last := items[p.Requirements[n-1].Line]
			entries[i].listEnd = max(last.Span.End, doc.Lines[last.Line.Number-1+len(last.Wrap)].Span.End)
		}
	}
	return entries
}

func itemsByLine(doc markdown.Document) map[int]markdown.Item {
	items := map[int]markdown.Item{}
	for _, item := range doc.Items {
		items[item.Line.Number] = item
	}
	return items
}

func (e *existingItem) isUnarchived() bool { return e != nil && !e.archived }
