// Package source reads program code by its tokens, so that no comment or string is taken for code.
package source

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxFileBytes = 1 << 20 // a larger file is generated, and slow to read
	maxFiles     = 64      // each gives a mutant before any gives two, and no prover runs many more
)

// File is one changed file, with its whole text on each side. A side on which it does not exist is empty.
type File struct{ Path, Before, After string }

// Mutant is a file with one small fault put into a line that the change wrote.
type Mutant struct {
	File   string
	Line   int    // from 1, in the file without the fault
	Change string // as in "> to >="
	Text   string // the whole file
}

// IsCode reports whether a file is program code, and not a document, a config, a manifest, a lock file or an asset.
// Whether it is a test's is not asked here. The text is for a file whose name does not tell.
func IsCode(path, text string) bool {
	_, known := languageOf(path, text)
	return known && !isDocument(path) && !isConfig(path)
}

// SameCode reports whether a change is to comments and layout alone.
func SameCode(file File) bool {
	if file.Before == file.After {
		return true
	}
	lang, known := languageOf(file.Path, cmp.Or(file.After, file.Before))
	return known && slices.Equal(essentials(lang, file.Before), essentials(lang, file.After))
}

// Mutants returns faults for the changed lines, the same ones in the same order for the same change. Those that
// a test is likeliest to catch come first, and every line has one before any has a second.
func Mutants(files []File) []Mutant {
	files = slices.SortedStableFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	files = slices.DeleteFunc(files, func(f File) bool {
		return !IsCode(f.Path, cmp.Or(f.After, f.Before)) || max(len(f.Before), len(f.After)) > maxFileBytes
	})
	added, removed := diffLines(files)
	var found []*faultList
	for i, file := range files {
		if len(added[i]) == 0 || len(found) == maxFiles {
			continue
		}
		if list := findFaults(file, added[i], removed); len(list.faults) > 0 {
			found = append(found, list)
		}
	}
	return ordered(found)
}

// CanMutate reports whether the file's language has mutants at all.
func CanMutate(file File) bool {
	lang, _ := languageOf(file.Path, cmp.Or(file.After, file.Before))
	return lang.family != unread
}

// WithTestsOf returns code with the tests inside it, as Rust has them, replaced by those of another version
// of the file. For a language with no such tests it returns the code.
func WithTestsOf(path, code, other string) string {
	lang, _ := languageOf(path, "")
	if lang.family != rust || code == other {
		return code
	}
	return withRustDocTests(withRustTests(lang, code, other), other)
}
