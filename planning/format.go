package planning

import (
	"strconv"
	"strings"
)

// formatOf returns the format that a line of a commit message declares, or 0.
// The checksum keeps a message that merely speaks of the trailer from locking
// the project.
func formatOf(line string) int {
	text, found := strings.CutPrefix(line, "Kelix-Format:")
	if !found {
		return 0
	}
	words := strings.Fields(text)
	if len(words) < 2 || words[1] != digest("Format\n"+words[0], 4) {
		return 0
	}
	format, _ := strconv.Atoi(words[0]) // what is no number declares nothing
	return format
}

// Format returns the highest format that the history declares, or 0.
func (r *Receipts) Format() int { return r.format }
