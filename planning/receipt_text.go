package planning

import (
	"strings"

	"kelix/markdown/lazy"
)

// The receipts of proofs and notes each have a word and a text, which may take several lines.
var textLine = lazy.Regexp(`^Kelix-(Proof|Note):\s+(\S+)\s+([0-9a-f]+)\s+([0-9a-f]+)\s+(.+)$`)

// moreWord continues the text before it.
const moreWord = "+"

// A subfolder's receipts end in " @" and its name, so a text has its own @ escaped.
const folderMark, escapedMark = "@", `\@`

// StoredText returns a test's name or a reason as a receipt holds it: on one
// line, and with nothing that would read as a revert.
func StoredText(text string) string {
	const longest = 400
	return storedText(text, longest)
}

func storedText(text string, longest int) string {
	return strings.ReplaceAll(OneLine(strings.ReplaceAll(text, joiner, ""), longest), "This reverts", "this reverts")
}

// withText returns the receipt's lines. Any commit may come to a forge, so they are inert.
func (r receipt) withText(word, text string) (lines []string) {
	// Hooks that lint a message often refuse a line over 100 characters.
	const longestLine, leastRoom = 100, 20
	r.detail = word
	for rest := []rune(strings.ReplaceAll(Inert(text), folderMark, escapedMark)); ; r.detail = moreWord {
		end := min(len(rest), max(leastRoom, longestLine-len(r.String())-1))
		for end > 1 && end < len(rest) && (rest[end-1] == ' ' || string(rest[end]) == folderMark) { // git trims spaces, and an escape stays whole
			end--
		}
		r.detail += " " + string(rest[:end])
		if lines, rest = append(lines, r.String()), rest[end:]; len(rest) == 0 {
			return lines
		}
	}
}

// storedNote is a word and its text, at their place in history.
type storedNote struct {
	word, text string
	commit     *commitRecord
}

// notesIn reads what withText wrote.
func notesIn(entries []*receiptEntry) (notes []storedNote) {
	for len(entries) > 0 {
		commit := entries[0].commit
		word, text, _ := strings.Cut(entries[0].detail, " ")
		for entries = entries[1:]; len(entries) > 0 && strings.HasPrefix(entries[0].detail, moreWord+" "); entries = entries[1:] {
			text += strings.TrimPrefix(entries[0].detail, moreWord+" ")
		}
		notes = append(notes, storedNote{word, strings.ReplaceAll(strings.ReplaceAll(text, escapedMark, folderMark), joiner, ""), commit})
	}
	return notes
}
