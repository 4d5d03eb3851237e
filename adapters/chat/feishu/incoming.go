package feishu

import (
	"encoding/json"
	"slices"
	"strings"

	"kelix/adapters/chat/channel"
)

type identity struct {
	OpenID string `json:"open_id"`
}

// mention explains a key, such as @_user_1, that stands in the text for a name.
type mention struct {
	Key, Name string
	ID        identity
}

type message struct {
	ID       string `json:"message_id"`
	Type     string `json:"message_type"`
	ChatType string `json:"chat_type"`
	Content  string
	Mentions []mention
}

// parseMessage reads a message, if it is text that a person wrote to this bot.
func parseMessage(payload []byte, me string) (channel.Incoming, bool) {
	var body struct {
		Event struct {
			Sender struct {
				ID   identity `json:"sender_id"`
				Type string   `json:"sender_type"`
			}
			Message message
		}
	}
	if json.Unmarshal(payload, &body) != nil {
		return channel.Incoming{}, false
	}
	sender, m := body.Event.Sender, body.Event.Message
	text, mentioned := withNames(m.text(), m.Mentions, me)
	// The message's ID is used because a second delivery may be a new event.
	in := channel.Incoming{ID: m.ID, User: sender.ID.OpenID, Text: text, InGroup: m.ChatType != "p2p"}
	forBot := !in.InGroup || mentioned || len(m.Mentions) == 0 && strings.HasPrefix(text, "/")
	return in, forBot && sender.Type == "user" && in.ID != "" && in.User != "" && text != ""
}

// text reads a post too, since Feishu's editor makes one of any text with a list in it.
func (m message) text() string {
	var content struct {
		Text, Title string
		Content     [][]struct {
			Text    string
			Mention string `json:"user_id"`
		}
	}
	if m.Type != "text" && m.Type != "post" || json.Unmarshal([]byte(m.Content), &content) != nil {
		return ""
	}
	var text strings.Builder
	text.WriteString(content.Text + content.Title)
	for _, line := range content.Content {
		text.WriteByte('\n')
		for _, span := range line {
			text.WriteString(span.Text + span.Mention)
		}
	}
	return text.String()
}

// withNames drops the mentions of the bot, and spells out the others.
func withNames(text string, mentions []mention, me string) (named string, mentioned bool) {
	// @_user_1 must not match the start of @_user_10.
	slices.SortFunc(mentions, func(a, b mention) int { return len(b.Key) - len(a.Key) })
	var pairs []string
	for _, m := range mentions {
		switch {
		case m.Key == "":
		case m.ID.OpenID == me:
			pairs, mentioned = append(pairs, m.Key+" ", "", m.Key, ""), true
		default:
			pairs = append(pairs, m.Key, "@"+m.Name)
		}
	}
	return strings.TrimSpace(strings.NewReplacer(pairs...).Replace(text)), mentioned
}

// parseButtonPress reads a press. Cards go to private chats and cannot be forwarded, so none is in a group.
func parseButtonPress(payload []byte) (channel.Incoming, bool) {
	var body struct {
		Header struct {
			ID string `json:"event_id"`
		}
		Event struct {
			Operator identity
			Action   struct{ Value buttonValue }
			Context  struct {
				Message string `json:"open_message_id"`
			}
		}
	}
	if json.Unmarshal(payload, &body) != nil {
		return channel.Incoming{}, false
	}
	event := body.Event
	in := channel.Incoming{ID: body.Header.ID, User: event.Operator.OpenID, Button: event.Action.Value.Button, Message: event.Context.Message}
	return in, in.ID != "" && in.User != "" && in.Button != ""
}
