// Package savedtext turns a plan file that was saved as UTF-16 into UTF-8, and back.
package savedtext

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Encoding is how a file is saved. The zero value leaves its bytes as they are.
type Encoding uint8

const (
	asItIs Encoding = iota
	littleEndian
	bigEndian
)

// Decode returns the text of a file, and how to save it again. Damaged UTF-16
// stays as it is, to be refused, since saving it again would lose bytes.
func Decode(saved string) (string, Encoding) {
	var e Encoding
	switch {
	case strings.HasPrefix(saved, "\xff\xfe"):
		e = littleEndian
	case strings.HasPrefix(saved, "\xfe\xff"):
		e = bigEndian
	default:
		return saved, asItIs
	}
	text, _ := unicode.UTF16(e == littleEndian, unicode.UseBOM).NewDecoder().String(saved) // it replaces what it cannot read
	if e.Encode(text) != saved {
		return saved, asItIs
	}
	return text, e
}

// Encode returns the bytes to save.
func (e Encoding) Encode(text string) string {
	if e == asItIs {
		return text
	}
	saved, _ := unicode.UTF16(e == littleEndian, unicode.UseBOM).NewEncoder().String(text) // UTF-16 has every character
	return saved
}
