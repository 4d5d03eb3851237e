// Package planning holds the rules of a plan: the backlog, the roadmap, the
// receipts, what runs next and when a gate may close. Everything here is a
// pure function over values.
package planning

import "path"

// Folder is where a project keeps its plan.
const Folder = ".kelix"

// The plan's files, relative to Folder.
const (
	BacklogFile = "backlog.md"
	RoadmapFile = "roadmap.md"
	StateFile   = "STATE.md"
	// ImportedFile lists what imports have brought, so that what is deleted stays so.
	ImportedFile = "imported.md"
	StopFile     = "STOP"
)

// ContextFile names the owner's decisions for a phase of a parsed roadmap,
// whose ID is therefore safe in a path.
func ContextFile(phase Phase) string {
	return path.Join("phases", phase.ID, "CONTEXT.md")
}

// Path returns a plan file's path from the project's root.
func Path(file string) string { return Folder + "/" + file }
