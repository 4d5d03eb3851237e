package telegram

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-telegram/bot/models"

	"kelix/adapters/chat/channel"
)

// parseMessage reads a message, if it is text that a person wrote to this bot.
func parseMessage(m *models.Message, me models.User) (channel.Incoming, bool) {
	if m == nil || m.From == nil || m.From.IsBot || m.SenderChat != nil || m.ViaBot != nil || m.ForwardOrigin != nil {
		return channel.Incoming{}, false
	}
	text, mentioned := withoutMention(m.Text, me.Username)
	command := strings.HasPrefix(text, "/")
	if command && !mentioned && strings.Contains(firstWord(text), "@") {
		return channel.Incoming{}, false // another bot's
	}
	reply := m.ReplyToMessage != nil && m.ReplyToMessage.From != nil && m.ReplyToMessage.From.ID == me.ID
	inGroup := m.Chat.Type != models.ChatTypePrivate
	return channel.Incoming{
		// Each bot numbers a chat's messages anew, and the owner may change bots.
		ID:      fmt.Sprintf("%d.%d.%d", me.ID, m.Chat.ID, m.ID),
		User:    strconv.FormatInt(m.From.ID, 10),
		Text:    text,
		InGroup: inGroup,
	}, text != "" && (!inGroup || command || mentioned || reply)
}

func firstWord(text string) string {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end]
	}
	return text
}

// withoutMention drops @name where it is a word, or ends a leading /command.
func withoutMention(text, name string) (rest string, mentioned bool) {
	text = strings.TrimSpace(text)
	for i := 0; i+len(name) < len(text); i++ {
		end := i + 1 + len(name)
		if text[i] != '@' || !strings.EqualFold(text[i+1:end], name) || end < len(text) && isNameByte(text[end]) {
			continue
		}
		switch {
		case text[0] == '/' && i < len(firstWord(text)):
			text = text[:i] + text[end:]
		case i == 0 || !isNameByte(text[i-1]):
			text = text[:i] + strings.TrimPrefix(text[end:], " ")
		default:
			continue
		}
		mentioned = true
		i--
	}
	return strings.TrimSpace(text), mentioned
}

func parseButtonPress(press *models.CallbackQuery) (channel.Incoming, bool) {
	var chat models.Chat
	var card int
	switch on := press.Message; {
	case on.Message != nil:
		chat, card = on.Message.Chat, on.Message.ID
	case on.InaccessibleMessage != nil:
		chat, card = on.InaccessibleMessage.Chat, on.InaccessibleMessage.MessageID
	}
	return channel.Incoming{
		ID:      "press." + press.ID,
		User:    strconv.FormatInt(press.From.ID, 10),
		InGroup: chat.Type != models.ChatTypePrivate,
		Button:  press.Data,
		Message: strconv.Itoa(card),
	}, card != 0 && press.Data != "" && !press.From.IsBot
}
