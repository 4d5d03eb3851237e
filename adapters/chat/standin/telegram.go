package standin

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	telegramToken = "7000:stand-in_TOKEN-of-the-bot"
	telegramBot   = "kelix_bot"
	telegramGroup = -100500
)

type telegram struct {
	*inbox
	url        string
	serial     int
	updates    map[int]object
	pending    map[int]bool // by update, whether a poll has returned it
	unanswered map[string]bool
	shown      map[string]string // by message, the request that last set it
	poll       int               // the number of the only poll that may go on
	dropped    bool
	changed    chan struct{}
}

// Telegram starts a stand-in for the Bot API, which ends with the test.
func Telegram(tb testing.TB) Service {
	t := &telegram{
		inbox: newInbox(tb), updates: map[int]object{}, pending: map[int]bool{},
		unanswered: map[string]bool{}, shown: map[string]string{}, changed: make(chan struct{}),
	}
	server := httptest.NewServer(t)
	tb.Cleanup(server.Close)
	t.url = server.URL
	return t
}

func (t *telegram) Name() string      { return "telegram" }
func (t *telegram) Env() []string     { return []string{"TELEGRAM_TOKEN=" + telegramToken} }
func (t *telegram) User(n int) string { return strconv.Itoa(1000 + n) }

func (t *telegram) Config(allow ...string) string {
	return config(fmt.Sprintf("[telegram]\ntoken_env = \"TELEGRAM_TOKEN\"\napi_url = %q\n", t.url), allow)
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // 0 is nobody's ID
	return n
}

func person(user string) object {
	return object{"id": number(user), "is_bot": false, "first_name": "Pat"}
}
func private(user string) object { return object{"id": number(user), "type": "private"} }
func group() object              { return object{"id": telegramGroup, "type": "supergroup"} }

func (t *telegram) Say(user, text string) string {
	return t.message("message", user, object{"text": text})
}

func (t *telegram) SayInGroup(user, text string) string {
	if command, _, _ := strings.Cut(text, " "); strings.HasPrefix(text, "/") && !strings.ContainsAny(command, ":-\n") {
		text = command + "@" + telegramBot + text[len(command):]
	} else {
		text = "@" + telegramBot + " " + text
	}
	return t.message("message", user, object{"text": text, "chat": group()})
}

func (t *telegram) Noise(user string) {
	t.message("edited_message", user, object{"text": "/edited"})
	t.message("message", user, object{"caption": "/picture", "photo": []object{{"file_id": "f"}}})
	t.message("message", user, object{"text": "/bot", "from": object{"id": 9, "is_bot": true}})
	t.message("message", user, object{"text": "/forwarded", "forward_origin": object{"type": "hidden_user"}})
	t.message("message", user, object{"text": "/help@" + telegramBot + "_two", "chat": group()})
	t.message("message", user, object{"text": "talk among people", "chat": group()})
}

func (t *telegram) message(kind, user string, fields object) string {
	defer t.lock()()
	t.serial++
	message := object{"message_id": t.serial, "date": time.Now().Unix(), "from": person(user), "chat": private(user)}
	maps.Copy(message, fields)
	return t.deliver(kind, message)
}

func (t *telegram) Press(user string, on Message, label string) string {
	t.tb.Helper()
	defer t.lock()()
	t.serial++
	id := fmt.Sprint("q", t.serial)
	t.unanswered[id] = true
	return t.deliver("callback_query", object{
		"id": id, "from": person(user), "data": t.buttonValue(on, label),
		"message": object{"message_id": number(on.ID), "date": time.Now().Unix(), "chat": private(user)},
	})
}

func (t *telegram) deliver(kind string, content object) string {
	t.updates[t.serial] = object{"update_id": t.serial, kind: content}
	t.pending[t.serial] = false
	t.wake()
	return strconv.Itoa(t.serial)
}

func (t *telegram) Redeliver(delivery string) {
	defer t.lock()()
	if t.updates[number(delivery)] == nil {
		t.tb.Errorf("there was no delivery %q", delivery)
		return
	}
	t.pending[number(delivery)] = false
	t.wake()
}

func (t *telegram) Drop() {
	defer t.lock()()
	t.dropped = true
	t.wake()
}

func (t *telegram) Unacknowledged() int {
	defer t.lock()()
	return len(t.pending) + len(t.unanswered)
}

func (t *telegram) wake() {
	close(t.changed)
	t.changed = make(chan struct{})
}

// getUpdates is a long poll. Its offset confirms the updates before it.
func (t *telegram) getUpdates(r *http.Request) (int, object) {
	maps.DeleteFunc(t.pending, func(id int, returned bool) bool { return returned && id < number(r.FormValue("offset")) })
	t.poll++
	t.wake()
	poll, timeout := t.poll, time.After(time.Duration(number(r.FormValue("timeout")))*time.Second)
	for waiting := true; waiting && len(t.pending) == 0 && !t.dropped && poll == t.poll; {
		changed := t.changed
		t.mu.Unlock()
		select {
		case <-changed:
		case <-timeout:
			waiting = false
		case <-r.Context().Done():
			waiting = false
		case <-t.tb.Context().Done():
			waiting = false
		}
		t.mu.Lock()
	}
	if poll != t.poll {
		return refusal(http.StatusConflict, "terminated by other getUpdates request")
	}
	if t.dropped || t.tb.Context().Err() != nil {
		t.dropped = false
		panic(http.ErrAbortHandler)
	}
	ids := slices.Sorted(maps.Keys(t.pending))
	batch := []object{}
	for _, id := range ids[:min(len(ids), cmp.Or(number(r.FormValue("limit")), 100))] {
		t.pending[id] = true
		batch = append(batch, t.updates[id])
	}
	return http.StatusOK, object{"ok": true, "result": batch}
}
