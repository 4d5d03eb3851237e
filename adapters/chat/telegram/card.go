package telegram

import (
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/fit"
)

const (
	longestText  = 4096 // in UTF-16 code units, as are the places of entities
	mostEntities = 100  // Telegram ignores any more
	buttonsInRow = 3    // more are too narrow to read on a phone
)

// message is a card as Telegram takes it. Its style is in entities beside the
// text, so nothing in the text is ever parsed as markup.
type message struct {
	text     string
	entities []models.MessageEntity
	keyboard models.ReplyMarkup
}

func render(card channel.Card) (message, error) {
	card, err := fit.Card(card, buttonsInRow, func(card channel.Card) bool {
		return utf16Length(toneEmoji(card.Tone)+card.Title+card.Text+card.Output)+len("\n\n\n\n") <= longestText
	})
	if err != nil {
		return message{}, err
	}
	m := compose(card, (*message).writeProse)
	if len(m.entities) > mostEntities {
		m = compose(card, func(m *message, text string, _ models.MessageEntityType) {
			m.write(text, models.MessageEntityTypeCode)
		})
	}
	if len(card.Buttons) > 0 {
		m.keyboard = keyboard(card.Buttons)
	}
	return m, nil
}

func compose(card channel.Card, prose func(*message, string, models.MessageEntityType)) message {
	m := message{text: toneEmoji(card.Tone)}
	prose(&m, card.Title, models.MessageEntityTypeBold)
	if card.Title != "" && card.Text != "" {
		m.text += "\n\n"
	}
	prose(&m, card.Text, "")
	if card.Title+card.Text != "" && card.Output != "" {
		m.text += "\n\n"
	}
	m.write(card.Output, models.MessageEntityTypePre)
	return m
}

func toneEmoji(tone channel.Tone) string {
	return map[channel.Tone]string{
		channel.Working: "⏳ ", channel.Good: "✅ ", channel.NeedsYou: "🔔 ", channel.Bad: "❌ ",
	}[tone]
}

// writeProse sets each @name and /command as code. Telegram would otherwise make a
// mention of the one, and of /new-project a link that sends /new.
func (m *message) writeProse(text string, style models.MessageEntityType) {
	written := 0
	for i := 0; i < len(text); i++ {
		if text[i] != '@' && text[i] != '/' || i > 0 && isNameByte(text[i-1]) {
			continue
		}
		if text[i] == '/' && i > 0 && strings.IndexByte(":/.", text[i-1]) >= 0 {
			continue // part of an address or a path
		}
		end := i + 1
		for end < len(text) && (isNameByte(text[end]) || strings.IndexByte("-:/", text[end]) >= 0) {
			end++
		}
		if end > i+1 {
			m.write(text[written:i], style)
			m.write(text[i:end], models.MessageEntityTypeCode)
			written, i = end, end-1
		}
	}
	m.write(text[written:], style)
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func (m *message) write(text string, style models.MessageEntityType) {
	if text != "" && style != "" {
		m.entities = append(m.entities, models.MessageEntity{Type: style, Offset: utf16Length(m.text), Length: utf16Length(text)})
	}
	m.text += text
}

func utf16Length(text string) int { return len(utf16.Encode([]rune(text))) }

func keyboard(rows [][]channel.Button) *models.InlineKeyboardMarkup {
	keys := make([][]models.InlineKeyboardButton, len(rows))
	for i, row := range rows {
		for _, button := range row {
			keys[i] = append(keys[i], models.InlineKeyboardButton{Text: button.Label, CallbackData: button.Value})
		}
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: keys}
}
