package web

import (
	"slices"
	"strconv"
	"strings"

	"kelix/loop/overview"
)

// longestPatch is how much of one diff is sent.
const longestPatch = 512 << 10

// fileDiff is one file's part of a patch.
type fileDiff struct {
	Name    string `json:"name"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Patch   string `json:"patch"`
	IsCut   bool   `json:"cut"`
	// Marks count their lines from the start of this part.
	Marks []overview.Mark `json:"marks"`
}

// filesOf returns every file of a patch. The marks are in the patch's order, and those in no file are returned.
func filesOf(patch string, marks []overview.Mark) (files []fileDiff, general []overview.Mark) {
	take := func(upTo, before int) []overview.Mark {
		taken := []overview.Mark{}
		for ; len(marks) > 0 && marks[0].After <= upTo; marks = marks[1:] {
			mark := marks[0]
			mark.After -= before
			taken = append(taken, mark)
		}
		return taken
	}
	files, general = []fileDiff{}, take(0, 0)
	for before := 0; patch != ""; {
		end := len(patch)
		if next := strings.Index(patch, "\n"+fileHeader); next >= 0 {
			end = next + 1
		}
		file, lines := fileOf(patch[:end]), strings.Count(patch[:end], "\n")
		file.Marks = take(before+lines, before)
		files, patch, before = append(files, file), patch[end:], before+lines
	}
	cutToFit(files)
	return files, general
}

const fileHeader = "diff --git "

func fileOf(patch string) fileDiff {
	header, hunks, _ := strings.Cut(patch, "\n@@ ")
	return fileDiff{Name: nameIn(header), Added: strings.Count(hunks, "\n+"), Removed: strings.Count(hunks, "\n-"), Patch: patch}
}

// nameIn returns the new name. Unless the file was renamed, the first line has it twice.
func nameIn(header string) string {
	names, rest, _ := strings.Cut(strings.TrimPrefix(header, fileHeader), "\n")
	if _, renamed, ok := strings.Cut(rest, "\nrename to "); ok {
		name, _, _ := strings.Cut(renamed, "\n")
		return unquoted(name)
	}
	return strings.TrimPrefix(unquoted(names[(len(names)+1)/2:]), "b/")
}

// unquoted undoes what git does to a name with unusual characters.
func unquoted(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// cutToFit serves the smallest files first, so that a generated one hides no other.
func cutToFit(files []fileDiff) {
	bySize := make([]*fileDiff, len(files))
	for i := range files {
		bySize[i] = &files[i]
	}
	slices.SortStableFunc(bySize, func(a, b *fileDiff) int { return len(a.Patch) - len(b.Patch) })
	room := longestPatch
	for _, file := range bySize {
		if file.IsCut = len(file.Patch) > room; file.IsCut {
			file.Patch = wholeLines(file.Patch, room)
		}
		room -= len(file.Patch)
	}
}

// wholeLines returns those that end within the first bytes of a longer text.
func wholeLines(text string, bytes int) string {
	return text[:strings.LastIndexByte(text[:bytes], '\n')+1]
}
