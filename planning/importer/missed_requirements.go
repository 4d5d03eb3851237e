package importer

import (
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

const missedRequirementsWarning = "not imported, though they look like requirements or criteria; add to the roadmap those that you need"

var (
	// anyDefinition is looser than definition, since it leads only to a warning.
	anyDefinition      = lazy.Regexp(`(?m)^(?:[^\pL\pN\n]|\[[xX]\]|\d+[.)] )*([A-Z][A-Z0-9]*(?:[-_][A-Z][A-Za-z0-9]*)*[-_ ]?\d+(?:\.\d+)*[a-z]?)(?:[*_\x60\]]|[ \t]*[:：—–|(]|\.? -|\. )`)
	requirementHeading = lazy.Regexp(`(?i)\b(?:requirements?|NFRs?|non-?functional)\b`)
	storyOrTask        = lazy.Regexp(`^(?:US|T)-?\d`)
	requirementPrefix  = lazy.Regexp(`^(?:N?FR|REQ)-`)
)

func definedKeys(lines []markdown.Line) (keys []string) {
	for _, line := range lines {
		if key := submatch(anyDefinition(), line.Text, 1); key != "" && line.Kind != markdown.Comment && line.Kind != markdown.Code {
			keys = append(keys, key)
		}
	}
	return keys
}

// requirementSections leaves out the title of a document, under which everything stands.
func requirementSections(doc markdown.Document) []section {
	return slices.DeleteFunc(sections(doc, requirementHeading().MatchString), func(part section) bool { return part.level == 1 })
}

// specRequirements reads the requirements of a spec. The heading above one tells what it is, whatever its prefix.
func specRequirements(doc markdown.Document) []*requirement {
	listed := map[string]bool{}
	for _, part := range requirementSections(doc) {
		for _, key := range definedKeys(part.lines) {
			listed[key] = true
		}
	}
	return definedRequirements(doc, func(key string, _ markdown.Item) bool { return listed[key] || requirementPrefix().MatchString(key) })
}

// findMissedRequirements keeps what a document defines, so that the owner hears of any
// requirement that is written in a way that no reader knows.
func (s *Source) findMissedRequirements(doc markdown.Document) {
	s.missedRequirements = append(s.missedRequirements, slices.DeleteFunc(definedKeys(doc.Lines), storyOrTask().MatchString)...)
}

// findUnnamedRequirements does the same for the lists of requirements that have no IDs, and for an ID that one list uses twice.
func (s *Source) findUnnamedRequirements(doc markdown.Document) {
	for _, part := range requirementSections(doc) {
		if kiroRequirement().MatchString(part.title) || definition().MatchString(part.title) {
			continue
		}
		items := slices.DeleteFunc(slices.Clone(part.lines), func(l markdown.Line) bool { return l.Kind != markdown.ListItem || l.Indent > 0 })
		uses := map[string]int{}
		for _, key := range definedKeys(items) {
			if uses[key]++; uses[key] == 2 {
				s.missedRequirements = append(s.missedRequirements, "the second "+key)
			}
		}
		if len(items) > 0 && len(definedKeys(part.lines)) == 0 {
			s.missedRequirements = append(s.missedRequirements, "the list under "+excerpt(part.title))
		}
	}
}

// dropImportedRequirements forgets what was imported, if only as a note, or is named in another warning.
func (s *Source) dropImportedRequirements() {
	if len(s.missedRequirements) == 0 {
		return
	}
	known := map[string]bool{}
	keep := func(key string, texts ...string) {
		known[looseKey(key)] = true
		for _, m := range anyDefinition().FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
			known[looseKey(m[1])] = true
		}
	}
	for _, t := range s.tasks {
		keep(t.key, t.title, t.notes)
	}
	for _, p := range s.phases {
		keep(p.key, p.notes, p.context)
	}
	for _, r := range s.requirements {
		keep(r.key, r.notes)
	}
	for _, word := range slices.Concat(s.missedIDs, strings.Fields(strings.Join(s.warnings, " "))) {
		keep(strings.Trim(word, ",:"))
	}
	s.missedRequirements = slices.DeleteFunc(s.missedRequirements, func(key string) bool {
		isKnown := known[looseKey(key)]
		known[looseKey(key)] = true
		return isKnown
	})
}
