package chat

import (
	"strings"
	"unicode"

	"kelix/markdown/lazy"
	"kelix/planning"
)

// commandWord takes in what a phone's keyboard makes of a command, but no path, with which an answer may well start.
var commandWord = lazy.Regexp(`^[/／]([\pL\pN_:：;；-]*)(@\S*)?[.,!?。，！？]*$`)

// parseMessage splits a command from its text, which keeps its lines.
func parseMessage(message string) (name, text string, isCommand bool) {
	word, text := cutWord(plainLines(message))
	parts := commandWord().FindStringSubmatch(strings.ToLower(word))
	if parts == nil {
		return "", "", false
	}
	name = strings.NewReplacer("_", "-", "：", ":").Replace(parts[1]) // Telegram's menus have no hyphens
	return strings.TrimPrefix(strings.TrimPrefix(name, "gsd:"), "kelix:"), text, true
}

func cutWord(text string) (word, rest string) {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

// longestMessage fits into one argument of a command.
const longestMessage = 32 << 10

// plainLines keeps a text's lines and their indentation, and no other control character.
func plainLines(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "?"))
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, text))
}

// oneLine is for a name or a title, where a further line could become a part of the plan.
func oneLine(text string) string { return planning.OneLine(text, longestMessage) }
