package importer

import (
	"fmt"
	"maps"
	"slices"

	"kelix/internal/plansize"
	"kelix/planning"
)

// Target is the plan that is imported into.
type Target struct {
	planning.Texts
	Archive []planning.Texts
	// Taken reports whether an ID is in use, in the plan or in its history.
	Taken func(id string) bool
	// Has reports whether the plan's folder has a file.
	Has func(file string) bool
	// Record returns the text of planning.ImportedFile. If it is nil, no record is kept.
	Record func() string
}

// Merge adds what is new in the sources to the plan. It only ever inserts lines.
func Merge(found Found, target Target) (Result, *planning.Problem) {
	result := Result{Files: map[string]string{}, Skipped: found.skipped}
	present := map[string]bool{}
	for _, s := range found.sources {
		present[s.origin()] = true
	}
	text, recorded := target.Texts, ""
	if target.Record != nil {
		recorded = target.Record()
	}
	imported := readRecord(recorded)
	for _, s := range found.sources {
		m := newMerger(s, target, text, present, imported)
		var problem *planning.Problem
		if text, problem = m.merge(); problem != nil {
			return Result{}, problem
		}
		maps.Copy(result.Files, m.contexts)
		result.Reports = append(result.Reports, m.report)
	}
	if target.Record != nil && imported.text != recorded {
		result.Files[planning.ImportedFile] = imported.text
	}
	if text.Backlog != target.Backlog {
		result.Files[planning.BacklogFile] = text.Backlog
	}
	if text.Roadmap != target.Roadmap {
		result.Files[planning.RoadmapFile] = text.Roadmap
	}
	return result, nil
}

// merger adds one source. It leaves the source as it is, since a merge is
// done again when the owner saves in between.
type merger struct {
	source       *Source
	target       Target
	text         planning.Texts
	origin       string
	record       *record
	deleted      []string // the IDs of what the owner has deleted
	knownTasks   []existingItem
	knownPhases  []existingItem
	phases       map[*phase]*placement
	tasks        map[*task]*placement
	requirements map[*requirement]*placement
	cited        map[string]bool
	contexts     map[string]string
	report       Report
	warnings     warnings
}

// placement is what a thing of the source is in the plan.
type placement struct {
	id            string
	existing      *existingItem // nil if it is new; for a requirement, its phase
	deps          []*task
	hasDependents bool // some task depends on it, so it could be in a cycle
	reqs          []*requirement
}

func (p *placement) isArchived() bool { return p.existing != nil && p.existing.archived }

func newMerger(s *Source, target Target, text planning.Texts, present map[string]bool, imported *record) *merger {
	m := &merger{
		source: s, target: target, text: text, record: imported,
		knownTasks:  existingTasks(text.Backlog, false),
		knownPhases: existingPhases(text.Roadmap, false),
		phases:      map[*phase]*placement{}, tasks: map[*task]*placement{}, requirements: map[*requirement]*placement{},
		cited: s.cited(), contexts: map[string]string{}, report: Report{Kind: s.format, File: s.file},
	}
	for _, part := range target.Archive {
		m.knownTasks = append(m.knownTasks, existingTasks(part.Backlog, true)...)
		m.knownPhases = append(m.knownPhases, existingPhases(part.Roadmap, true)...)
	}
	m.knownTasks, m.knownPhases = imported.withDeleted("task", m.knownTasks), imported.withDeleted("phase", m.knownPhases)
	m.origin = formerOrigin(s, m.knownTasks, present)
	return m
}

func (m *merger) merge() (planning.Texts, *planning.Problem) {
	m.placePhases()
	m.placeRequirements()
	m.placeTasks()
	if m.backlogSize() > plansize.MostItems {
		return planning.Texts{}, tooLarge(planning.BacklogFile, plansize.TooManyItems)
	}
	m.resolveReferences()
	m.warnings.addAbout(m.source.missedIDs, missedIDsWarning)
	m.warnings.addAbout(m.source.missedRequirements, missedRequirementsWarning)
	m.warnings.addAbout(m.deleted, deletedWarning)
	text, problem := m.writeChecked()
	m.writeRecord()
	if m.report.Added != (Counts{}) {
		m.report.Remarks = slices.Clone(m.source.warnings)
	}
	m.report.Remarks = append(m.report.Remarks, m.warnings...)
	return text, problem
}

// backlogSize counts the tasks that the backlog would have.
func (m *merger) backlogSize() int {
	n := len(m.newTasks())
	for _, known := range m.knownTasks {
		if !known.archived {
			n++
		}
	}
	return n
}

// checkSize returns the problem of a plan that kelix would refuse to read.
func checkSize(text planning.Texts) *planning.Problem {
	if excess := plansize.OfList(text.Backlog); excess != nil {
		return tooLarge(planning.BacklogFile, excess.What)
	}
	if excess := plansize.OfList(text.Roadmap); excess != nil {
		return tooLarge(planning.RoadmapFile, excess.What)
	}
	return nil
}

// tooLarge names no line, since the file that would have it is never written.
func tooLarge(file, what string) *planning.Problem {
	return &planning.Problem{File: planning.Path(file), Cause: fmt.Sprintf("the file would have %s, so nothing was imported", what), Hint: "import less, or " + plansize.ShrinkHint}
}
