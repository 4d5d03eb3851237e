package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

type feishuRequest struct {
	*http.Request
	size   int
	fields map[string]string
}

type feishuHandler func(feishuRequest) (status int, body object)

func (f *feishu) endpoint(handle feishuHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		request := feishuRequest{Request: r, size: len(body)}
		if err != nil || len(body) > 0 && json.Unmarshal(body, &request.fields) != nil {
			reply(w, http.StatusBadRequest, object{"code": 9499, "msg": "Bad Request"})
			return
		}
		defer f.lock()()
		status, answer := handle(request)
		if answer["code"] == 99991400 {
			w.Header().Set("x-ogw-ratelimit-reset", "1")
		}
		reply(w, status, answer)
	}
}

func failure(code int, why string) (int, object) {
	return http.StatusBadRequest, object{"code": code, "msg": why}
}

func (f *feishu) signIn(r feishuRequest) (int, object) {
	if r.fields["app_id"] != feishuApp || r.fields["app_secret"] != feishuSecret {
		return http.StatusOK, object{"code": 10014, "msg": "app secret invalid"}
	}
	if f.token == "" {
		f.token = f.newID("t-token")
	}
	return http.StatusOK, object{"code": 0, "tenant_access_token": f.token, "expire": 7200}
}

func (f *feishu) signedIn(handle feishuHandler) feishuHandler {
	return func(r feishuRequest) (int, object) {
		if f.token == "" || r.Header.Get("Authorization") != "Bearer "+f.token {
			return failure(99991663, "Invalid access token for authorization")
		}
		return handle(r)
	}
}

func (f *feishu) botInfo(feishuRequest) (int, object) {
	return http.StatusOK, object{"code": 0, "bot": object{"open_id": feishuBot}}
}

func (f *feishu) send(r feishuRequest) (int, object) {
	user, uuid := r.fields["receive_id"], r.fields["uuid"]
	if r.FormValue("receive_id_type") != "open_id" || !strings.HasPrefix(user, "ou_") || r.fields["msg_type"] != "interactive" {
		f.recordViolation("not a card to a person: " + user)
		return failure(230001, "invalid request parameter")
	}
	return f.withCard(r, user, "messages to "+user, func(card Message) (int, object) {
		if uuid == "" || f.sent[uuid] == "" {
			card.ID = f.newID("om_")
			f.messages[user], f.sent[uuid] = append(f.messages[user], &card), card.ID
		}
		return http.StatusOK, object{"code": 0, "data": object{"message_id": f.sent[uuid]}}
	})
}

func (f *feishu) patch(r feishuRequest) (int, object) {
	user, message := f.find(r.PathValue("id"))
	if message == nil {
		return failure(230001, "invalid message_id")
	}
	return f.withCard(r, user, "patches of "+message.ID, func(card Message) (int, object) {
		message.Text, message.Buttons = card.Text, card.Buttons
		message.Updates++
		return http.StatusOK, object{"code": 0, "data": object{}}
	})
}

// withCard shows the request's card, if the request keeps to every limit.
func (f *feishu) withCard(r feishuRequest, user, limit string, show func(Message) (int, object)) (int, object) {
	refused := f.refuses(user)
	switch {
	// Feishu refuses for rate in two ways, and a test should meet both.
	case refused && f.refusals%2 == 1, f.exceedsLimit(r.Method+" requests", 50, 50):
		return http.StatusTooManyRequests, object{"code": 99991400, "msg": "request trigger frequency limit"}
	case refused, f.exceedsLimit(limit, 5, 5):
		return failure(230020, "this operation triggers the frequency limit")
	case r.size > 30_000:
		f.recordViolation(fmt.Sprintf("a card's request of %d bytes", r.size))
		return failure(230025, "the length of the message content reaches its limit")
	}
	card, err := readCard(r.fields["content"])
	if err != nil {
		f.recordViolation(err.Error())
		return failure(230099, "Failed to create card content: "+err.Error())
	}
	return show(card)
}

type feishuElement struct {
	Tag, Content      string
	Text              *feishuElement
	Columns, Elements []feishuElement
	Behaviors         []struct {
		Type  string
		Value struct{ Button string }
	}
}

type cardReader struct {
	parts    []string
	buttons  []Button
	elements int
	err      error
}

func readCard(content string) (Message, error) {
	var card struct {
		Schema string
		Config struct {
			UpdateMulti bool `json:"update_multi"`
		}
		Header *struct{ Title feishuElement }
		Body   struct{ Elements []feishuElement }
	}
	if err := json.Unmarshal([]byte(content), &card); err != nil {
		return Message{}, err
	}
	if card.Schema != "2.0" || !card.Config.UpdateMulti {
		return Message{}, errors.New("a card needs schema 2.0, and update_multi to be patched")
	}
	var reader cardReader
	if card.Header != nil {
		reader.read(card.Header.Title)
	}
	reader.read(card.Body.Elements...)
	if reader.elements == 0 || reader.elements > 200 {
		return Message{}, fmt.Errorf("a card of %d elements", reader.elements)
	}
	return Message{Text: strings.Join(reader.parts, "\n\n"), Buttons: reader.buttons}, reader.err
}

func (c *cardReader) read(elements ...feishuElement) {
	for _, e := range elements {
		c.elements++
		switch {
		case e.Tag == "plain_text" && e.Content != "":
			c.parts = append(c.parts, e.Content)
		case e.Tag == "div" && e.Text != nil:
			c.read(*e.Text)
		case e.Tag == "column_set" || e.Tag == "column":
			c.read(slices.Concat(e.Columns, e.Elements)...)
		case e.Tag == "markdown":
			code, opened := strings.CutPrefix(e.Content, "```\n")
			code, closed := strings.CutSuffix(code, "\n```")
			if !opened || !closed || strings.Contains(code, "```") || strings.Contains(code, "<at") {
				c.err = fmt.Errorf("text may become markup: %.80q", e.Content)
			}
			c.parts = append(c.parts, code)
		case e.Tag == "button" && e.Text != nil && e.Text.Tag == "plain_text" && len([]rune(e.Text.Content)) <= 100 &&
			len(e.Behaviors) == 1 && e.Behaviors[0].Type == "callback":
			c.elements++
			c.buttons = append(c.buttons, Button{Label: e.Text.Content, Value: e.Behaviors[0].Value.Button})
		default:
			c.err = fmt.Errorf("an unknown or incomplete element %q", e.Tag)
		}
	}
}
