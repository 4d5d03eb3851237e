package branch

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kelix/internal/savedtext"
	"kelix/loop/fault"
	"kelix/loop/memory"
	"kelix/planning"
)

// File is one file of the plan's folder.
type File struct {
	Text       string
	Executable bool
	// Encoding is how the owner saved it. Text is UTF-8 all the same.
	Encoding savedtext.Encoding
}

// Files is the plan's folder, by path within it.
type Files map[string]File

// Decode turns the Markdown files that were read as UTF-16 into UTF-8.
func (f Files) Decode() {
	for name, file := range f {
		if path.Ext(name) == ".md" {
			file.Text, file.Encoding = savedtext.Decode(file.Text)
			f[name] = file
		}
	}
}

// Backlog returns the backlog's text.
func (f Files) Backlog() string { return f[planning.BacklogFile].Text }

// Texts returns the backlog and the roadmap.
func (f Files) Texts() planning.Texts {
	return planning.Texts{Backlog: f.Backlog(), Roadmap: f[planning.RoadmapFile].Text}
}

// Archived returns one part of the archive.
func (f Files) Archived(part string) planning.Texts {
	return planning.Texts{Backlog: f[planning.ArchiveFile(part, planning.BacklogFile)].Text, Roadmap: f[planning.ArchiveFile(part, planning.RoadmapFile)].Text}
}

// Archive returns all of its parts, with v9 before v10.
func (f Files) Archive() []planning.Texts {
	var parts []string
	for name := range f {
		if part, ok := planning.ArchivePart(name); ok && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	var archive []planning.Texts
	for _, part := range parts {
		archive = append(archive, f.Archived(part))
	}
	return archive
}

// IsPlanFile reports whether a path within the plan's folder is part of the
// plan: not the stop file, a receipt, an editor's scratch file or the Python tool's
// working data.
func IsPlanFile(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	base := path.Base(name)
	isScratch := strings.HasPrefix(base, ".") && !strings.HasPrefix(base, ".git") || strings.HasPrefix(base, "#") && strings.HasSuffix(base, "#") || strings.HasSuffix(base, "~")
	return name != planning.StopFile && top != planning.ReceiptsFolder && top != "runs" && top != "worktrees" && base != ".git" && !isScratch
}

// IsEssential reports whether the runner acts on a file of the plan's folder.
// It refuses to go on without one of these, and passes over any other that it
// cannot read.
func IsEssential(name string) bool {
	switch name {
	case planning.BacklogFile, planning.RoadmapFile, planning.StateFile, planning.ImportedFile:
		return true
	}
	_, isArchived := planning.ArchivePart(name)
	return isArchived || planning.IsAcceptanceFile(name) || name == memory.File || strings.HasPrefix(name, "prompts/") && path.Ext(name) == ".md" || strings.HasPrefix(name, "phases/") && path.Base(name) == "CONTEXT.md"
}

// LargestFile is the size in bytes above which a plan file is refused.
const LargestFile = 32 << 20

// SizeLimit returns how large a file of the plan's folder may be. Every
// iteration reads them all, so those that the runner can do without get less.
func SizeLimit(name string) int64 {
	if IsEssential(name) {
		return LargestFile
	}
	return 1 << 20
}

// TooLarge returns the refusal of a file above LargestFile.
func TooLarge(file string) *fault.Error {
	return fault.New(fault.Owner, fmt.Sprintf("%s: the file is over %d MB", file, LargestFile>>20), "move finished tasks and long notes elsewhere")
}
