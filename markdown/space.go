package markdown

import (
	"strings"
	"unicode"
)

// isInvisible reports whether a character takes no room, as the direction marks
// and zero-width spaces that come with pasted text. The joiners, which are part
// of spelling in Persian and of emoji, are not among them.
func isInvisible(r rune) bool {
	return r > unicode.MaxLatin1 && (r == '\u200b' || r == '\u2060' || r == '\ufeff' || unicode.Is(unicode.Bidi_Control, r))
}

// IsSpace reports whether a character shows as space, or not at all.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || isInvisible(r) }

// Trim removes what IsSpace from both ends of a text.
func Trim(text string) string { return strings.TrimFunc(text, IsSpace) }

// TrimLeft removes what IsSpace from the start of a text.
func TrimLeft(text string) string { return strings.TrimLeftFunc(text, IsSpace) }

// Visible returns a text without the characters that take no room.
func Visible(text string) string {
	if !strings.ContainsFunc(text, isInvisible) {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, isInvisible), "")
}
