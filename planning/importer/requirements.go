package importer

import (
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

// The groups are the opening mark, the ID and the closing mark.
var definition = lazy.Regexp("^(\\*\\*|__|`|\\[)?([A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*-\\d+(?:\\.\\d+)*[a-z]?)\\b:?(\\*\\*|__|`|\\])?")

// definedRequirements reads the bullets, paragraphs, headings and table rows
// that start with a requirement's ID. Only a bullet comes with an item.
func definedRequirements(doc markdown.Document, counts func(key string, item markdown.Item) bool) []*requirement {
	var found []*requirement
	seen := map[string]bool{}
	define := func(text string, item markdown.Item, notes []markdown.Line) {
		m := definition().FindStringSubmatch(text)
		if m == nil || seen[m[2]] || !counts(m[2], item) {
			return
		}
		if text = text[len(m[0]):]; m[1] == "**" && m[3] == "" {
			text = strings.Replace(text, "**", "", 1)
		}
		seen[m[2]] = true
		found = append(found, &requirement{
			key: m[2], text: trimSeparator(strings.Trim(text, " |")), notes: doc.Dedent(notes), done: item.Box != nil && item.Box.Ticked,
		})
	}
	for _, item := range doc.Items {
		more := wrappedLines(item)
		define(strings.Join(append([]string{item.Text}, more...), " "), item, item.Body[len(more):])
	}
	for _, line := range doc.Lines {
		if line.Kind == markdown.Prose || line.Kind == markdown.Title {
			define(strings.TrimLeft(line.Text, "#| "), markdown.Item{}, nil)
		}
	}
	return found
}

// ensurePhase makes one phase of a spec that has requirements but no phases,
// since kelix keeps requirements in phases.
func (s *Source) ensurePhase(doc markdown.Document) {
	if len(s.phases) > 0 || len(s.requirements) == 0 {
		return
	}
	p := &phase{key: "spec", id: slug(s.name), title: s.name}
	if len(doc.Headings) > 0 && doc.Headings[0].Level == 1 {
		title := doc.Headings[0].Text
		if title = trimSeparator(strings.TrimPrefix(strings.TrimPrefix(title, "Implementation Plan"), "Tasks")); title != "" {
			p.title = title
		}
	}
	s.phases = []*phase{p}
	for _, t := range s.tasks {
		t.phase = p
	}
}

func (s *Source) lastPhase() *phase {
	if len(s.phases) == 0 {
		return nil
	}
	return s.phases[len(s.phases)-1]
}

// placeRequirements moves each requirement to the last phase that works on it,
// because an earlier gate would wait for that work for ever. The fallback
// takes those that are left with no phase.
func (s *Source) placeRequirements(fallback *phase) {
	byKey := map[string]*requirement{}
	for _, r := range s.requirements {
		byKey[looseKey(r.key)] = r
	}
	for _, t := range s.tasks {
		for _, key := range t.reqs {
			if r := byKey[looseKey(key)]; r != nil && slices.Index(s.phases, t.phase) > slices.Index(s.phases, r.phase) {
				r.phase = t.phase
			}
		}
	}
	for _, r := range s.requirements {
		if r.phase == nil {
			r.phase = fallback
		}
	}
}
