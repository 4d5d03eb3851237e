package importer

import (
	"regexp"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

const missedIDsWarning = "not imported, though they look like the IDs of tasks"

const lineStart = `^(?:[^\pL\pN]|\[[xX]\]|\d+[.)]\s)*`

// Each pattern's first group that matches is an ID, as one format spells it.
var (
	specKitID   = lazy.Regexp(`\b(T-?\d{2,}(?:\.\d+)*[a-z]?)\b|` + lineStart + `(?:(T-?\d\b(?:\.\d+)*)|(?i:task)[\s-]*(\d+(?:\.\d+)*[a-z]?)\b)`)
	kiroID      = lazy.Regexp(`^(?:[^\pL\pN]|\[[xX]\])*(?:(?i:task)\s+(\d+[a-z]?(?:\.\d+[a-z]?)*)\b|(\d+[a-z]?(?:\.\d+[a-z]?)+)[.:*|\s]+\pL)|^(?:#+|[-*]\s+\[.\])[\s*~]*(\d+[a-z]?)[.)]\D`)
	gsdID       = lazy.Regexp(lineStart + `(?:(?i:plan)\s+)?(\d{1,3}(?:\.\d+)*[a-z]?-\d\d[a-z]?)(?:-PLAN|[*\x60~]*\s*[:|—–]|[*\x60~]*\s-)`)
	ralphexID   = lazy.Regexp(lineStart + `(?i:task|iteration)\s+(\d+(?:\.\d+)*[a-z]?)\b`)
	checklistID = lazy.Regexp(lineStart + `([A-Z][A-Za-z]{0,9}-?\d+(?:[.-]\d+)*[a-z]?)[*\x60\]~]*(?:\s*[:：—–|]|\s-)`)
)

// findMissedIDs keeps what looks like a task's ID in a document, so that the
// owner hears of any task that is written in a way that no reader knows.
func (s *Source) findMissedIDs(doc markdown.Document, ids *regexp.Regexp) {
	for _, line := range doc.Lines {
		if line.Kind == markdown.Comment {
			continue
		}
		for _, m := range ids.FindAllStringSubmatch(line.Text, -1) {
			if line.Kind != markdown.Code || len(m[0]) == len(m[1]) {
				s.missedIDs = append(s.missedIDs, strings.Join(m[1:], ""))
			}
		}
	}
}

// findMissedStories does the same for the objects of a JSON plan.
func (s *Source) findMissedStories(v jsonValue) {
	id := v.get("id", "storyId").scalar
	if id != "" && s.phase(id) == nil && len(stories(v)) == 0 && !v.get("title", "name", "description").isEmpty() &&
		!v.get("passes", "status", "lifecycle", "acceptanceCriteria", "priority").isEmpty() {
		s.missedIDs = append(s.missedIDs, id)
	}
	for _, member := range v.members {
		s.findMissedStories(member)
	}
}

// dropImportedIDs forgets the IDs that are tasks, or that only head a group of tasks.
func (s *Source) dropImportedIDs() {
	known := map[string]bool{}
	for _, t := range s.tasks {
		for key := looseKey(t.key); key != ""; key = key[:max(0, strings.LastIndex(key, "."))] {
			known[key] = true
		}
	}
	var missed []string
	for _, id := range s.missedIDs {
		if !known[looseKey(id)] {
			known[looseKey(id)], missed = true, append(missed, id)
		}
	}
	s.missedIDs = missed
}
