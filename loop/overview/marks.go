package overview

import (
	"slices"
	"strconv"
	"strings"

	"kelix/markdown/lazy"
	"kelix/planning"
)

// Mark is a finding or a missed mutant at its place in a patch.
type Mark struct {
	planning.Concern
	// After counts the patch's lines that come before the mark. It is 0 for a finding that names none of its
	// files, and the end of a file's header for one about a line that the patch does not show.
	After int    `json:"after"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	// IsAtLine is set if the patch's line before the mark is the one that it names.
	IsAtLine bool `json:"at_line"`
}

var hunkHeader = lazy.Regexp(`^@@ -\d+(?:,\d+)? \+(\d+)`)

// MarksIn places the findings and the missed mutants among the concerns, in the order of the patch.
func MarksIn(patch string, concerns []planning.Concern) []Mark {
	marks := []Mark{}
	for _, concern := range concerns {
		if concern.IsFinding() || concern.Kind == planning.MissedMutant {
			marks = append(marks, Mark{Concern: concern})
		}
	}
	var file string
	var wanted []int     // the line of this file that each mark names
	count, next := 0, -1 // next is the new side's line, and -1 in a header
	for text := range strings.Lines(patch) {
		count++
		switch {
		case strings.HasPrefix(text, "diff --git "):
			next, wanted = -1, nil
		case next < 0 && strings.HasPrefix(text, "+++ "):
			file, wanted = fileOfHeader(text), make([]int, len(marks))
			for i := range marks {
				if !marks[i].IsAtLine {
					wanted[i] = marks[i].LineIn(file)
				}
				if wanted[i] > 0 || marks[i].After == 0 && strings.Contains(marks[i].Text, file) {
					marks[i].After, marks[i].File, marks[i].Line = count, file, wanted[i]
				}
			}
		case strings.HasPrefix(text, "@@ "):
			if match := hunkHeader().FindStringSubmatch(text); match != nil {
				next, _ = strconv.Atoi(match[1]) // too large a number matches no mark
			}
		case next > 0 && (text[0] == '+' || text[0] == ' '):
			for i, line := range wanted {
				if line == next {
					marks[i].After, marks[i].IsAtLine = count, true
				}
			}
			next++
		}
	}
	slices.SortStableFunc(marks, func(a, b Mark) int { return a.After - b.After })
	return marks
}

// fileOfHeader reads "+++ b/name", where git may have quoted the name or put a tab after it.
func fileOfHeader(line string) string {
	name := strings.TrimRight(strings.TrimPrefix(line, "+++ "), "\t\n")
	if plain, err := strconv.Unquote(name); err == nil {
		name = plain
	}
	return strings.TrimPrefix(name, "b/")
}
