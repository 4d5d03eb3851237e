package importer

import (
	"cmp"
	"slices"

	"kelix/planning"
)

func (m *merger) idAssigner(known []existingItem) *idAssigner {
	n := newIDAssigner(m.target.Taken, shortName(m.source.name))
	for _, e := range known {
		n.reserve(e.id)
	}
	return n
}

func (m *merger) placePhases() {
	wants := make([]incoming, len(m.source.phases))
	for i, p := range m.source.phases {
		wants[i] = incoming{newSourceNote(m.origin, p.key, p.title), cmp.Or(p.id, p.key), p.title}
	}
	names := m.idAssigner(m.knownPhases)
	for i, existing := range matchExisting(wants, m.knownPhases) {
		p, at := m.source.phases[i], &placement{existing: existing}
		if m.phases[p] = at; existing != nil {
			if at.id = existing.id; existing.deleted {
				m.deleted = append(m.deleted, "phase "+at.id)
			}
		} else {
			at.id = names.idFor(wants[i].id)
			m.report.Added.Phases++
		}
		if file := planning.ContextFile(planning.Phase{ID: at.id}); p.context != "" && !at.isArchived() && !m.target.Has(file) {
			m.contexts[file] = contextText(p.context)
			m.report.Added.Contexts++
		}
	}
	m.warnings.addAbout(names.renamed, "phases renamed, as the ID was taken or not valid")
}

func (m *merger) placeRequirements() {
	names := m.idAssigner(nil)
	defined := map[string]definedIn{}
	for i, e := range m.knownPhases {
		for _, r := range e.requirements {
			names.reserve(r.ID)
			defined[r.ID] = definedIn{r.Text, &m.knownPhases[i]}
		}
	}
	recorded := map[sourceNote]string{}
	for _, entry := range m.record.entries["requirement"] {
		recorded[entry.sourceNote] = entry.id
	}
	var differing, late, unwanted []string
	for _, r := range m.source.requirements {
		switch at := m.findRequirement(r, defined); {
		case at != nil:
			if m.requirements[r] = at; defined[at.id].text != requirementText(r) {
				differing = append(differing, at.id)
			}
			delete(defined, at.id)
		case recorded[m.requirementNote(r)] != "":
			m.deleted = append(m.deleted, recorded[m.requirementNote(r)])
		case m.wasDeleted(r):
			unwanted = append(unwanted, r.key)
		case m.phases[r.phase].isArchived():
			late = append(late, r.key)
		default:
			m.requirements[r] = &placement{id: names.idFor(r.key)}
			m.report.Added.Requirements++
		}
	}
	m.warnings.addAbout(names.renamed, "requirements renamed, as the ID was taken")
	m.warnings.addAbout(differing, "worded otherwise in the source, and left as they are")
	m.warnings.addAbout(late, "left out, as requirements of an archived or deleted phase")
	m.warnings.addAbout(unwanted, `left out, as the roadmap lists them after "`+uncoveredPrefix+`" and you deleted them`)
}

func (m *merger) wasDeleted(r *requirement) bool {
	return slices.ContainsFunc(m.source.phases, func(p *phase) bool {
		return m.phases[p].existing != nil && slices.Contains(m.phases[p].existing.uncovered, r.key)
	})
}

type definedIn struct {
	text  string
	phase *existingItem
}

// findRequirement needs no source note: a requirement is the source's if it has an ID
// that an import would give it, and stands in one of the source's phases or has
// its text.
func (m *merger) findRequirement(r *requirement, defined map[string]definedIn) *placement {
	const mostVariants = 20
	for n := range mostVariants {
		id := nthID(preferredID(r.key), shortName(m.source.name), n)
		d, ok := defined[id]
		if !ok {
			continue
		}
		isOurs := slices.ContainsFunc(m.source.phases, func(p *phase) bool { return m.phases[p].existing == d.phase })
		if isOurs || (d.phase.origin == "" || d.phase.origin == m.origin) && d.text == requirementText(r) {
			return &placement{id: id, existing: d.phase}
		}
	}
	return nil
}

func (m *merger) placeTasks() {
	wants := make([]incoming, len(m.source.tasks))
	for i, t := range m.source.tasks {
		wants[i] = incoming{newSourceNote(m.origin, t.key, t.title), cmp.Or(t.id, t.key), taskTitle(t)}
	}
	names := m.idAssigner(m.knownTasks)
	var reworded, finished []string
	for i, existing := range matchExisting(wants, m.knownTasks) {
		t := m.source.tasks[i]
		if existing == nil {
			m.tasks[t] = &placement{id: names.idFor(wants[i].id)}
			m.report.Added.count(t)
			m.report.Preview = append(m.report.Preview, m.taskHead(t))
			continue
		}
		m.tasks[t] = &placement{id: existing.id, existing: existing}
		if existing.deleted {
			m.deleted = append(m.deleted, existing.id)
			continue
		}
		m.report.Present++
		if existing.origin != "" && existing.fingerprint != wants[i].fingerprint {
			reworded = append(reworded, existing.id)
		}
		if t.done && !existing.ticked && !existing.archived {
			finished = append(finished, existing.id)
		}
	}
	m.warnings.addAbout(names.renamed, "tasks renamed, as the ID was taken or not valid")
	m.warnings.addAbout(reworded, "reworded in the source since they were imported, and left as they are")
	m.warnings.addAbout(finished, "finished in the source but open here, so tick them if you agree")
}
