package notify

import (
	"encoding/json"
	"strings"
	"unicode/utf16"
)

// format is how a service wants its text.
type format struct {
	escapes []string // pairs of a character and what stands for it
	limit   int
	size    func(string) int // as the limit counts
}

// render cuts only the message's text, so that what to type is never lost. It
// cuts between characters, and never inside an escape.
func (f format) render(heading string, m message) string {
	const ellipsis = "…"
	escape := strings.NewReplacer(f.escapes...).Replace
	var head, tail string
	if heading != "" {
		head = escape(heading) + "\n"
	}
	if m.Hint != "" {
		tail = "\n" + escape(m.Hint)
	}
	if whole := head + escape(m.Text) + tail; f.size(whole) <= f.limit {
		return whole
	}
	var text strings.Builder
	room := f.limit - f.size(head+ellipsis+tail)
	for _, r := range m.Text {
		piece := escape(string(r))
		if room -= f.size(piece); room < 0 {
			break
		}
		text.WriteString(piece)
	}
	return head + text.String() + ellipsis + tail
}

func byteLength(text string) int { return len(text) }

// utf16Length counts as UTF-16 does, which is never less than in characters.
func utf16Length(text string) int { return len(utf16.Encode([]rune(text))) }

func jsonLength(text string) int { return len(encode(text)) - len(`""`) }

func backslashed(characters string) (pairs []string) {
	for _, r := range characters {
		pairs = append(pairs, string(r), `\`+string(r))
	}
	return pairs
}

func encode[T string | message | slackPost | discordPost | feishuPost](value T) []byte {
	data, _ := json.Marshal(value) // these types always can be
	return data
}
