package source

import (
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// lineSet holds line numbers, from 1.
type lineSet map[int]bool

// removedLines counts the lines that a change took out of any file, without their spaces.
type removedLines map[string]int

func withoutSpaces(line string) string {
	return strings.Join(strings.Fields(strings.TrimPrefix(line, byteOrderMark)), "")
}

// diffLines returns the lines that each file gained, and those that all lost. A change of spaces is no change.
func diffLines(files []File) ([]lineSet, removedLines) {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // or the answer would depend on the machine's load
	added, removed := make([]lineSet, len(files)), removedLines{}
	for i, file := range files {
		var alphabet lineAlphabet
		added[i] = lineSet{}
		line := 1
		for _, part := range differ.DiffMainRunes(alphabet.encode(file.Before), alphabet.encode(file.After), false) {
			for _, letter := range part.Text {
				if part.Type == diffmatchpatch.DiffDelete {
					removed.add(alphabet.lines[letter-firstLetter])
					continue
				}
				if part.Type == diffmatchpatch.DiffInsert {
					added[i][line] = true
				}
				line++
			}
		}
	}
	return added, removed
}

// lineAlphabet gives each distinct line a letter, since the library compares letters.
type lineAlphabet struct {
	letters map[string]rune
	lines   []string
}

const firstLetter = 0x10000 // above the code points that a string cannot hold

func (a *lineAlphabet) encode(text string) []rune {
	if a.letters == nil {
		a.letters = map[string]rune{}
	}
	var letters []rune
	for line := range strings.Lines(text) {
		line = withoutSpaces(line)
		if _, seen := a.letters[line]; !seen {
			a.letters[line] = firstLetter + rune(len(a.lines))
			a.lines = append(a.lines, line)
		}
		letters = append(letters, a.letters[line])
	}
	return letters
}

// add counts a line also without what may be its comment, which saves lexing the old text. A cut in the middle
// of a string does no harm, since it matches no line of code.
func (r removedLines) add(line string) {
	r[line]++
	for _, mark := range []string{"//", "/*", "#"} {
		if code, _, found := strings.Cut(line, mark); found {
			r[code]++
		}
	}
}

// take reports whether a line of code was only moved, or only had its comment changed.
func (r removedLines) take(code string) bool {
	code = withoutSpaces(code)
	r[code]--
	return r[code] >= 0
}
