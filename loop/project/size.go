package project

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"kelix/internal/plansize"
	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/planning"
)

// refuseOversize returns a fault if a change to the plan's files would leave
// one that kelix then refuses to read.
func refuseOversize(before, after branch.Files) error {
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if !branch.IsEssential(name) || after[name].Text == before[name].Text {
			continue
		}
		if excess := excessOf(name, after[name]); excess != nil {
			return fault.New(fault.Owner, fmt.Sprintf("%s would have %s, so it was not changed", planning.Path(name), excess.What), excess.Hint)
		}
	}
	return nil
}

func excessOf(name string, file branch.File) *plansize.Excess {
	text := file.Text
	if len(file.Encoding.Encode(text)) > branch.LargestFile {
		return &plansize.Excess{What: fmt.Sprintf("over %d MB", branch.LargestFile>>20), Hint: plansize.ShrinkHint}
	}
	switch path.Base(name) {
	case planning.BacklogFile, planning.RoadmapFile: // the archive's too
		return plansize.OfList(text)
	case "CONTEXT.md":
		return plansize.OfLines(text)
	}
	return nil
}
