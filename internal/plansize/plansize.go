// Package plansize holds the limits on a plan's files, for the code that reads
// them and the code that writes them.
package plansize

import (
	"fmt"
	"strings"

	"kelix/markdown"
)

// Beyond these, reading a plan would take gigabytes.
const (
	MostLines   = 1_000_000
	MostItems   = 200_000
	LongestLine = 4 << 20
)

// TooManyItems completes "the file has".
var TooManyItems = fmt.Sprintf("over %d list items", MostItems)

// ShrinkHint is the fix for a file that is too large.
const ShrinkHint = "move finished tasks and long notes elsewhere"

// Excess is a limit that a file is beyond.
type Excess struct {
	Line int    // the first that is beyond it
	What string // completes "the file has"
	Hint string
}

// LineAt returns the number of the line that holds an offset.
func LineAt(text string, at int) int {
	text = text[:at]
	return 1 + strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
}

// OfLines returns the excess of a text with too many lines, or nil.
func OfLines(text string) *Excess {
	if LineAt(text, len(text)) > MostLines {
		return &Excess{MostLines, fmt.Sprintf("%d lines or more", MostLines), ShrinkHint}
	}
	return nil
}

// OfLongLine returns the excess of a text with a line that is too long, or nil.
func OfLongLine(text string) *Excess {
	for start := 0; len(text)-start > LongestLine; {
		end := strings.LastIndexAny(text[start:start+LongestLine+1], "\r\n")
		if end < 0 {
			return &Excess{LineAt(text, start), fmt.Sprintf("a line of over %d MB", LongestLine>>20), "put the long text in a file of its own, and name that file in the plan"}
		}
		start += end + 1
	}
	return nil
}

// OfItems returns the excess of a document with too many list items, or nil.
func OfItems(doc markdown.Document) *Excess {
	if len(doc.Items) > MostItems {
		return &Excess{doc.Items[MostItems].Line.Number, TooManyItems, ShrinkHint}
	}
	return nil
}

// OfCounts returns the excess of a text with too many lines or list items, or
// nil. It parses only a text that has enough lines for too many items.
func OfCounts(text string) *Excess {
	if excess := OfLines(text); excess != nil || LineAt(text, len(text)) <= MostItems {
		return excess
	}
	return OfItems(markdown.Parse(text))
}

// OfList returns any excess of a backlog or a roadmap, or nil.
func OfList(text string) *Excess {
	if excess := OfLongLine(text); excess != nil {
		return excess
	}
	return OfCounts(text)
}
