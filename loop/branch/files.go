package branch

import (
	"fmt"
	"path"
	"strings"

	"kelix/loop/fault"
	"kelix/planning"
)

// File is one file of the plan's folder.
type File struct {
	Text       string
	Executable bool
}

// Files is the plan's folder, by path within it.
type Files map[string]File

// Backlog returns the backlog's text.
func (f Files) Backlog() string { return f[planning.BacklogFile].Text }

// IsPlanFile reports whether a path within the plan's folder is part of the
// plan: not the stop file, an editor's scratch file or the Python tool's
// working data.
func IsPlanFile(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	base := path.Base(name)
	isScratch := strings.HasPrefix(base, ".") && !strings.HasPrefix(base, ".git") || strings.HasPrefix(base, "#") && strings.HasSuffix(base, "#") || strings.HasSuffix(base, "~")
	return name != planning.StopFile && top != "runs" && top != "worktrees" && base != ".git" && !isScratch
}

// IsEssential reports whether the runner acts on a file of the plan's folder.
// It refuses to go on without one of these, and passes over any other that it
// cannot read.
func IsEssential(name string) bool {
	switch name {
	case planning.BacklogFile, planning.RoadmapFile, planning.StateFile:
		return true
	}
	return strings.HasPrefix(name, "prompts/") && path.Ext(name) == ".md" || strings.HasPrefix(name, "phases/") && path.Base(name) == "CONTEXT.md"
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

// mergeFiles brings the owner's changes since the ancestor into the branch's
// files. Where both changed something, the owner wins.
func mergeFiles(ancestor, onBranch, owner Files) (Files, error) {
	merged := Files{}
	for _, side := range []Files{onBranch, owner} {
		for name := range side {
			was, existed := ancestor[name]
			is, exists := owner[name]
			winner := onBranch
			if name != planning.StateFile && (exists != existed || is != was) {
				winner = owner
			}
			if file, ok := winner[name]; ok {
				merged[name] = file
			}
		}
	}
	if _, ok := merged[planning.BacklogFile]; !ok {
		return merged, nil
	}
	var backlogs [3]planning.Backlog
	for i, side := range []Files{ancestor, onBranch, owner} {
		var problem *planning.Problem
		// An ancestor that cannot be read counts as empty.
		if backlogs[i], problem = planning.ParseBacklog(side.Backlog()); problem != nil && i > 0 {
			return nil, fault.From(fault.Owner, *problem)
		}
	}
	merged[planning.BacklogFile] = File{Text: planning.MergeBacklogs(backlogs[0], backlogs[1], backlogs[2])}
	return merged, nil
}
