package importer

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	// The groups are the folder of a change, that of OpenSpec, and the change's name.
	inOpenSpecChange    = lazy.Regexp(`^(((?:.*/)?openspec)/changes/(?:archive/(?:\d{4}-\d\d-\d\d-)?)?([^/]+))`)
	openSpecRequirement = lazy.Regexp(`(?i)^\**requirement\s*[:：]\**\s*(.*)$`)
	openSpecOperation   = lazy.Regexp(`(?i)^(added|modified|removed|renamed) requirements`)
)

func openSpec() format {
	isChange := func(t *fileReader, dir string) bool {
		return submatch(inOpenSpecChange(), dir, 1) == dir && len(t.glob(dir, "proposal.md", "tasks.md", "specs")) > 0
	}
	return format{
		name: "OpenSpec", lookFor: "openspec/changes/", mainGlobs: []string{"openspec/changes/*", "changes/*", "*", "."},
		planOf: func(name string) string { return submatch(inOpenSpecChange(), name, 1) },
		// A project with no open change is still OpenSpec's, and its stray checklists are no plan.
		accepts: func(t *fileReader, dir string) bool {
			return isChange(t, dir) || path.Base(dir) == "openspec" && len(t.glob(dir, "specs", "changes")) > 0 &&
				!slices.ContainsFunc(t.glob(dir, "changes/*"), func(change string) bool { return isChange(t, change) })
		},
		read: readOpenSpec,
	}
}

// readOpenSpec makes a phase of a change. Its tasks name no requirements, so each serves them all.
func readOpenSpec(t *fileReader, dir string, s *Source) {
	m := inOpenSpecChange().FindStringSubmatch(dir)
	if m == nil {
		t.fail(dir, 0, "there is no open change in changes/, and specs/ describes what is built already", "propose a change with OpenSpec, or give the path of an archived one")
		return
	}
	s.name, s.storedPath = m[3], t.storedPath(path.Join(m[2], "changes", m[3])) // the same once it is archived
	for _, folder := range t.glob(m[2], "specs", "changes/archive") {
		if !within(folder, dir) {
			s.leftOut = append(s.leftOut, t.displayPath(folder)+": it describes what is built already, so its requirements are not imported")
		}
	}
	p := &phase{key: "change", id: slug(s.name), title: s.name, context: t.text(path.Join(dir, "proposal.md"))}
	if within(t.Root, dir) {
		p.context = paragraphs(p.context, "The design and the scenarios of this change are in "+t.storedPath(dir)+"/.")
	}
	s.phases = []*phase{p}
	_ = fs.WalkDir(t.Files, path.Join(dir, "specs"), func(file string, _ fs.DirEntry, err error) error { // a change may have no specs
		if err == nil && path.Ext(file) == ".md" {
			s.readOpenSpecRequirements(markdown.Parse(t.text(file)), t.displayPath(file), p)
		}
		return nil
	})
	doc := markdown.Parse(t.text(path.Join(dir, "tasks.md")))
	s.findMissedIDs(doc, kiroID())
	all := checkboxes(doc)
	// Under a numbered task, a box with no number is a step of it.
	taken := slices.DeleteFunc(slices.Clone(all), func(b checkbox) bool { return b.parent >= 0 && !kiroTask().MatchString(b.text) })
	lines, byKey := byLine(taken), map[string]*task{}
	for _, b := range taken {
		item := &task{title: b.text, done: b.done, phase: p, notes: b.notes(doc, lines)}
		if m := kiroTask().FindStringSubmatch(b.text); m != nil {
			item.key, item.id, item.title = m[2], shortName(s.name)+"-"+m[2], m[4]
		}
		if dot := strings.LastIndex(item.key, "."); dot > 0 && byKey[item.key[:dot]] != nil {
			byKey[item.key[:dot]].addSubtask(item, true)
		} else if b.heading != "" {
			item.notes = paragraphs(item.notes, "Part of: "+b.heading)
		}
		for _, r := range s.requirements {
			item.reqs = append(item.reqs, r.key)
		}
		byKey[item.key], s.tasks = item, append(s.tasks, item)
	}
	s.leaveOutCancelled()
	if len(s.phases) == 0 {
		s.requirements = nil
	}
	s.orderToDependencies()
}

func (s *Source) readOpenSpecRequirements(doc markdown.Document, file string, p *phase) {
	before := len(s.requirements)
	operation := ""
	parts := sections(doc, func(title string) bool {
		return openSpecRequirement().MatchString(title) || openSpecOperation().MatchString(title) || definition().MatchString(title)
	})
	for _, part := range parts {
		name := cmp.Or(submatch(openSpecRequirement(), part.title, 1), part.title)
		if word := submatch(openSpecOperation(), part.title, 1); word != "" {
			// What stands right under such a heading is a list of names, as of those that are renamed.
			if operation = strings.ToLower(word); !slices.ContainsFunc(part.lines, func(l markdown.Line) bool { return l.Kind == markdown.ListItem }) {
				continue
			}
		}
		notes := strings.TrimSpace(doc.Dedent(part.lines))
		statement, _, _ := strings.Cut("\n"+notes, "\n#")
		r := &requirement{text: name + ": " + strings.Join(strings.Fields(statement), " "), notes: notes[min(len(notes), len(statement)):], phase: p}
		if operation == "removed" {
			r.text = "This no longer holds: " + r.text
		}
		if len(r.text) > longestRequirement {
			r.notes = notes
		}
		key := cmp.Or(submatch(definition(), name, 2), "REQ-"+strings.TrimRight(strings.ToValidUTF8(slug(name)[:min(len(slug(name)), 32)], ""), "-"))
		for n := 0; r.key == "" || s.requirement(r.key) != nil; n++ {
			r.key = nthID(key, key, n)
		}
		s.requirements = append(s.requirements, r)
	}
	if len(s.requirements) == before {
		s.leftOut = append(s.leftOut, file+`: it has no heading such as "### Requirement: a name"`)
	}
	s.findMissedRequirements(doc)
}
