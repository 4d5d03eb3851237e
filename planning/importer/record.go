package importer

import (
	"slices"
	"strings"

	"kelix/planning"
)

const recordTitle = `# Imported

kelix import does not add these again once you have deleted them from the plan.
To get one back, remove its line here and import again.

`

const deletedWarning = "left out, as you deleted them after an import; to get one back, remove its line from " + planning.Folder + "/" + planning.ImportedFile

// record lists all that was ever imported, which alone tells what the owner has deleted from what is new.
type record struct {
	text    string
	entries map[string][]incoming // by kind: task, phase or requirement
	has     map[string]bool       // by kind, ID and source note
}

func readRecord(text string) *record {
	r := &record{text: text, entries: map[string][]incoming{}, has: map[string]bool{}}
	for line := range strings.Lines(text) {
		if words := strings.SplitN(strings.TrimSpace(line), " ", 4); len(words) == 4 && findSourceNote(words[3]).origin != "" {
			r.remember(words[1], incoming{sourceNote: findSourceNote(words[3]), id: words[2]})
		}
	}
	return r
}

func (r *record) remember(kind string, entry incoming) (line string) {
	line = "- " + kind + " " + entry.id + " " + entry.String() + "\n"
	if r.has[line] {
		return ""
	}
	r.has[line], r.entries[kind] = true, append(r.entries[kind], entry)
	return line
}

// withDeleted adds to what the plan has that which it had. Like what is archived, it is
// recognised in the source, and nothing is written for it or beside it.
func (r *record) withDeleted(kind string, known []existingItem) []existingItem {
	notes, unmarked := map[sourceNote]int{}, map[string]int{}
	for i, e := range known {
		if notes[e.sourceNote]++; e.origin == "" {
			unmarked[e.id] = i
		}
	}
	ids := map[incoming]bool{}
	for _, e := range known {
		ids[incoming{sourceNote: e.sourceNote, id: e.id}] = true
	}
	for _, entry := range r.entries[kind] {
		if ids[entry] {
			notes[entry.sourceNote]--
		}
	}
	for _, entry := range r.entries[kind] {
		switch i, isUnmarked := unmarked[entry.id]; {
		case ids[entry]:
		case notes[entry.sourceNote] > 0: // the owner gave it another ID
			notes[entry.sourceNote]--
		case isUnmarked: // the owner deleted only the source note
			known[i].sourceNote = entry.sourceNote
		default:
			known = append(known, existingItem{incoming: entry, archived: true, deleted: true})
		}
	}
	return known
}

func (m *merger) requirementNote(r *requirement) sourceNote {
	return newSourceNote(m.origin, r.key, r.text)
}

// writeRecord adds what is new, and what an earlier import left unrecorded.
func (m *merger) writeRecord() {
	var lines strings.Builder
	noted := map[sourceNote]bool{}
	add := func(kind string, at *placement, note sourceNote) {
		if at != nil && at.existing != nil && kind != "requirement" && at.existing.origin != "" {
			note = at.existing.sourceNote
		}
		if at != nil && (at.existing == nil || !noted[note]) {
			lines.WriteString(m.record.remember(kind, incoming{sourceNote: note, id: at.id}))
		}
	}
	for _, entry := range slices.Concat(m.record.entries["phase"], m.record.entries["requirement"], m.record.entries["task"]) {
		noted[entry.sourceNote] = true
	}
	for _, p := range m.source.phases {
		add("phase", m.phases[p], newSourceNote(m.origin, p.key, p.title))
	}
	for _, r := range m.source.requirements {
		add("requirement", m.requirements[r], m.requirementNote(r))
	}
	for _, t := range m.source.tasks {
		add("task", m.tasks[t], newSourceNote(m.origin, t.key, t.title))
	}
	switch {
	case lines.Len() == 0:
	case m.record.text == "":
		m.record.text = recordTitle
	case !strings.HasSuffix(m.record.text, "\n"):
		m.record.text += "\n"
	}
	m.record.text += lines.String()
}
