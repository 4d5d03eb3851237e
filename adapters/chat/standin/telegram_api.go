package standin

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

func (t *telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseMultipartForm(1 << 20) // some methods have no form
	status, body := t.answer(r)
	reply(w, status, body)
}

func (t *telegram) answer(r *http.Request) (int, object) {
	defer t.lock()()
	token, method, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/bot"), "/")
	if token != telegramToken {
		return refusal(http.StatusUnauthorized, "invalid token")
	}
	switch method {
	case "getMe":
		return http.StatusOK, object{"ok": true, "result": object{"id": 7000, "is_bot": true, "username": telegramBot}}
	case "getUpdates":
		return t.getUpdates(r)
	case "sendMessage", "editMessageText":
		return t.show(r, method == "editMessageText")
	case "answerCallbackQuery":
		id := r.FormValue("callback_query_id")
		if !t.unanswered[id] {
			return refusal(http.StatusBadRequest, "query is too old and response timeout expired or query ID is invalid")
		}
		delete(t.unanswered, id)
		return http.StatusOK, object{"ok": true, "result": true}
	}
	t.recordViolation("unknown method " + method)
	return refusal(http.StatusNotFound, "method not found")
}

func refusal(status int, why string) (int, object) {
	body := object{"ok": false, "error_code": status, "description": http.StatusText(status) + ": " + why}
	if status == http.StatusTooManyRequests {
		body["parameters"] = object{"retry_after": 1}
	}
	return status, body
}

func (t *telegram) show(r *http.Request, edit bool) (int, object) {
	user := r.FormValue("chat_id")
	if number(user) <= 0 {
		t.recordViolation("a message to " + user + ", which is not a person")
		return refusal(http.StatusBadRequest, "chat not found")
	}
	// How long a burst in one chat may be is not documented.
	if t.refuses(user) || t.exceedsLimit("messages to "+user, 1, 35) || t.exceedsLimit("messages", 30, 30) {
		return refusal(http.StatusTooManyRequests, "retry after 1")
	}
	text := r.FormValue("text")
	buttons, err := telegramButtons(r.FormValue("reply_markup"))
	if err := cmp.Or(err, t.checkText(text, r.FormValue("parse_mode"), r.FormValue("entities"))); err != nil {
		t.recordViolation(err.Error())
		return refusal(http.StatusBadRequest, err.Error())
	}
	shown := text + r.FormValue("entities") + r.FormValue("reply_markup")
	owner, message := t.find(r.FormValue("message_id"))
	switch {
	case !edit:
		t.serial++
		message = &Message{ID: strconv.Itoa(t.serial)}
		t.messages[user] = append(t.messages[user], message)
	case owner != user:
		return refusal(http.StatusBadRequest, "message to edit not found")
	case t.shown[message.ID] == shown:
		return refusal(http.StatusBadRequest, "message is not modified")
	default:
		message.Updates++
	}
	message.Text, message.Buttons, t.shown[message.ID] = strings.TrimSpace(text), buttons, shown
	return http.StatusOK, object{"ok": true, "result": object{
		"message_id": number(message.ID), "date": time.Now().Unix(), "chat": private(user), "text": text,
	}}
}

func (t *telegram) checkText(text, parseMode, entitiesJSON string) error {
	units := utf16.Encode([]rune(text))
	var entities []struct {
		Type           string
		Offset, Length int
	}
	switch {
	case !utf8.ValidString(text):
		return errors.New("text must be encoded in UTF-8")
	case strings.TrimSpace(text) == "":
		return errors.New("message text is empty")
	case len(units) > 4096:
		return errors.New("message is too long")
	case parseMode != "":
		return errors.New("the stand-in reads entities, and no parse_mode")
	case json.Unmarshal([]byte(cmp.Or(entitiesJSON, "[]")), &entities) != nil:
		return errors.New("can't parse entities")
	}
	splits := func(at int) bool { return at < len(units) && 0xDC00 <= units[at] && units[at] <= 0xDFFF }
	outsideCode := slices.Clone(units)
	for _, entity := range entities[:min(len(entities), 100)] {
		end := entity.Offset + entity.Length
		if entity.Offset < 0 || entity.Length <= 0 || end > len(units) || splits(entity.Offset) || splits(end) {
			return errors.New("can't parse entities: one is outside the text, or splits a character")
		}
		if entity.Type == "code" || entity.Type == "pre" {
			clear(outsideCode[entity.Offset:end])
		}
	}
	// Telegram finds mentions by itself, and takes the message all the same.
	if mention := regexp.MustCompile(`\B@\w{3,}`).FindString(string(utf16.Decode(outsideCode))); mention != "" {
		t.recordViolation("text became the mention " + mention)
	}
	return nil
}

func telegramButtons(markup string) ([]Button, error) {
	var keyboard struct {
		Rows [][]struct {
			Text string
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	}
	if markup != "" && (json.Unmarshal([]byte(markup), &keyboard) != nil || keyboard.Rows == nil) {
		return nil, errors.New("can't parse reply keyboard markup JSON object")
	}
	var buttons []Button
	for _, row := range keyboard.Rows {
		for _, key := range row {
			if key.Text == "" || key.Data == "" || len(key.Data) > 64 {
				return nil, errors.New("BUTTON_DATA_INVALID")
			}
			buttons = append(buttons, Button{Label: key.Text, Value: key.Data})
		}
		if len(row) > 8 || len(buttons) > 100 {
			return nil, errors.New("reply markup is too long")
		}
	}
	return buttons, nil
}
