// Package source reads program code by its tokens, so that no comment or string is taken for code.
package source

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
func IsCode(path, text string) bool { panic("to be written") }

// SameCode reports whether a change is to comments and layout alone.
func SameCode(file File) bool { panic("to be written") }

// Mutants returns faults for the changed lines, the same ones in the same order for the same change. Those that
// a test is likeliest to catch come first, and every line has one before any has a second.
func Mutants(files []File) []Mutant { panic("to be written") }

// WithTestsOf returns code with the tests inside it, as Rust has them, replaced by those of another version
// of the file. For a language with no such tests it returns the code.
func WithTestsOf(path, code, other string) string { panic("to be written") }
