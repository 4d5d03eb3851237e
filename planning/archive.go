package planning

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"kelix/markdown"
)

const (
	archiveFolder = "archive"
	// Removed is the part of the archive that holds the phases which were given up.
	Removed = "removed"
)

// ArchiveFile names a plan file in a part of the archive.
func ArchiveFile(part, file string) string { return path.Join(archiveFolder, part, file) }

// ArchivePart returns the part of the archive whose backlog or roadmap a file is.
func ArchivePart(file string) (part string, ok bool) {
	if !strings.HasPrefix(file, archiveFolder+"/") {
		return "", false
	}
	names := strings.Split(file, "/")
	return names[1], len(names) == 3 && (names[2] == BacklogFile || names[2] == RoadmapFile)
}

// Archive returns what has been moved out of the plan. Its IDs still satisfy
// dependencies, and are not given out again.
func (p *Plan) Archive() *Plan {
	if p.archive == nil {
		var backlog Backlog
		var roadmap Roadmap
		for _, texts := range p.options.Archived {
			// A part that cannot be read is empty, and what depends on it says so.
			b, _ := ParseBacklog(texts.Backlog)
			r, _ := ParseRoadmap(texts.Roadmap)
			backlog.Tasks = append(backlog.Tasks, b.Tasks...)
			roadmap.Phases, roadmap.milestones = append(roadmap.Phases, r.Phases...), append(roadmap.milestones, r.milestones...)
		}
		p.archive = Assess(backlog, roadmap, p.receipts, Options{})
	}
	return p.archive
}

// LastClosed returns the phase whose gate closed last, or nil.
func (p *Plan) LastClosed() (last *PhaseStatus) {
	for _, phase := range p.Phases {
		if phase.State == Closed && (last == nil || phase.order >= last.order) {
			last = phase
		}
	}
	return last
}

// Taken reports whether a task, a phase or a requirement has an ID, or had it.
func (p *Plan) Taken(id string) bool {
	for _, plan := range []*Plan{p, p.Archive()} {
		if len(plan.tasks.looseMatches(id))+len(plan.phases.looseMatches(id))+len(plan.requirements.looseMatches(id)) > 0 {
			return true
		}
	}
	return slices.ContainsFunc([]receiptKind{kindTask, kindRequirement, kindPhase}, func(kind receiptKind) bool {
		return len(p.receipts.entries[receiptKey{kind, id}]) > 0
	})
}

// Move is a part of the plan on its way to the archive.
type Move struct {
	Phases []*PhaseStatus
	Tasks  []*TaskStatus
	// Rest is the plan without it, and Moved what was cut from the two files.
	Rest, Moved Texts
}

// Onto returns a part of the archive with the move added.
func (m Move) Onto(part Texts) Texts {
	add := func(text, moved string) string {
		if moved == "" || strings.Contains(text, moved) { // a command that was killed has put it there
			return text
		}
		return markdown.Parse(text).Append(strings.Split(strings.TrimSuffix(moved, "\n"), "\n")...)
	}
	return Texts{add(part.Backlog, m.Moved.Backlog), add(part.Roadmap, m.Moved.Roadmap)}
}

// Completing returns the move of a milestone whose gates are closed. Verified
// tasks go along unless a later phase counts on them.
func (p *Plan) Completing(milestone MilestoneStatus) Move {
	m := p.cutPhases(milestone.Phases, p.roadmap.section(milestone.headingLines()), func(task *TaskStatus, _, outside bool) bool {
		return task.State == Verified && !outside
	})
	if milestone.Line == 0 {
		m.Moved.Roadmap = "## Milestone " + milestone.ID + "\n\n" + m.Moved.Roadmap
	}
	return m
}

// Removing returns the move of a phase, with the tasks that exist for it alone.
func (p *Plan) Removing(phase *PhaseStatus) Move {
	return p.cutPhases([]*PhaseStatus{phase}, p.roadmap.section(phase.Line, phase.Line), func(task *TaskStatus, inside, outside bool) bool {
		return task.phase == phase || inside && !outside
	})
}

// cutPhases cuts out phases and the tasks that go: inside and outside say whether a
// task refers to those phases, and to others. The rest stop referring to them.
func (p *Plan) cutPhases(phases []*PhaseStatus, section markdown.Span, goes func(task *TaskStatus, inside, outside bool) bool) Move {
	m := Move{Phases: phases}
	var edits []markdown.Edit
	var moved strings.Builder
	for _, task := range p.Tasks {
		staying := slices.DeleteFunc(slices.Clone(task.Reqs), func(id string) bool {
			return p.Requirement(id) != nil && slices.Contains(phases, p.Requirement(id).phase)
		})
		ownPhase := slices.Contains(phases, task.phase)
		inside, outside := ownPhase || len(staying) < len(task.Reqs), len(staying) > 0 || task.Phase != "" && !ownPhase
		leaves := goes(task, inside, outside)
		if leaves || inside && task.State == Verified { // the archived gate needs its evidence
			moved.WriteString(strings.Join(p.backlog.lines(&task.Task), "\n") + "\n")
		}
		if leaves {
			m.Tasks, edits = append(m.Tasks, task), append(edits, markdown.Edit{Span: task.source.item.Span})
			continue
		}
		if ownPhase {
			edits = append(edits, task.setField("phase", ""))
		}
		if len(staying) < len(task.Reqs) {
			edits = append(edits, task.setField("req", strings.Join(staying, ", ")))
		}
		if inside && !hasDigit(task.ID) { // with no field left, it would not read as an ID
			edits = append(edits, task.setField("priority", strconv.Itoa(task.Priority)))
		}
	}
	m.Rest = Texts{p.backlog.doc.Apply(edits...), p.roadmap.without(section)}
	m.Moved = Texts{moved.String(), strings.ReplaceAll(p.roadmap.doc.Source[section.Start:section.End], "\r\n", "\n")}
	// To the runner, an empty text is no file.
	m.Rest = Texts{headingIfEmpty(m.Rest.Backlog, "# Backlog"), headingIfEmpty(m.Rest.Roadmap, roadmapTitle)}
	return m
}

func headingIfEmpty(text, heading string) string {
	if strings.TrimSpace(text) == "" {
		return heading + "\n"
	}
	return text
}

// Dependents returns the unfinished tasks that stay and wait for one that goes undone.
func (p *Plan) Dependents(m Move) []*TaskStatus {
	return slices.DeleteFunc(slices.Clone(p.Tasks), func(task *TaskStatus) bool {
		return task.State.Finished() || slices.Contains(m.Tasks, task) ||
			!slices.ContainsFunc(task.unmetDeps(), func(dep *TaskStatus) bool { return slices.Contains(m.Tasks, dep) })
	})
}
