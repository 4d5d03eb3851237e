package standin

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

const (
	feishuApp    = "cli_standin"
	feishuSecret = "stand-in-SECRET-of-the-app"
	feishuBot    = "ou_bot"
)

type feishu struct {
	*inbox
	url      string
	serial   int
	token    string
	events   map[string][]byte
	pending  []string          // the events to deliver, in order
	sent     map[string]string // by UUID, the message that it made
	socket   *websocket.Conn   // the newest connection, which gets every event
	deadline *time.Timer       // set while the first pending event awaits its answer
}

// Feishu starts a stand-in for the open platform and its long connection, which
// ends with the test. Unlike Feishu, it delivers events strictly in order.
func Feishu(tb testing.TB) Service {
	f := &feishu{inbox: newInbox(tb), events: map[string][]byte{}, sent: map[string]string{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /open-apis/auth/v3/tenant_access_token/internal", f.endpoint(f.signIn))
	routes.HandleFunc("GET /open-apis/bot/v3/info", f.endpoint(f.signedIn(f.botInfo)))
	routes.HandleFunc("POST /open-apis/im/v1/messages", f.endpoint(f.signedIn(f.send)))
	routes.HandleFunc("PATCH /open-apis/im/v1/messages/{id}", f.endpoint(f.signedIn(f.patch)))
	routes.HandleFunc("POST /callback/ws/endpoint", f.endpoint(f.socketAddress))
	routes.HandleFunc("GET /ws", f.serveSocket)
	server := httptest.NewServer(routes)
	tb.Cleanup(func() {
		server.Close()
		f.Drop()
	})
	f.url = server.URL
	return f
}

func (f *feishu) Name() string      { return "feishu" }
func (f *feishu) Env() []string     { return []string{"FEISHU_SECRET=" + feishuSecret} }
func (f *feishu) User(n int) string { return fmt.Sprint("ou_", 1000+n) }

func (f *feishu) Config(allow ...string) string {
	return config(fmt.Sprintf("[feishu]\napp_id = %q\napp_secret_env = \"FEISHU_SECRET\"\napi_url = %q\n", feishuApp, f.url), allow)
}

func (f *feishu) Say(user, text string) string { return f.message(user, "user", text, nil) }

func (f *feishu) SayInGroup(user, text string) string {
	return f.message(user, "user", "@_user_1 "+text, mentioning(feishuBot))
}

func mentioning(id string) object {
	return object{"chat_type": "group", "mentions": []object{{"key": "@_user_1", "name": "kelix", "id": object{"open_id": id}}}}
}

func (f *feishu) Noise(user string) {
	f.message(user, "user", "", object{"message_type": "image", "content": `{"image_key": "img"}`})
	f.message(user, "bot", "/bot", nil)
	f.message(user, "user", "@_user_1 /help", mentioning("ou_other_bot"))
	f.message(user, "user", "talk among people", object{"chat_type": "group"})
}

func (f *feishu) message(user, senderType, text string, fields object) string {
	defer f.lock()()
	message := object{
		"message_id": f.newID("om_"), "chat_type": "p2p", "message_type": "text", "content": string(encode(object{"text": text})),
	}
	maps.Copy(message, fields)
	return f.deliver("im.message.receive_v1", object{
		"sender": object{"sender_type": senderType, "sender_id": object{"open_id": user}}, "message": message,
	})
}

func (f *feishu) Press(user string, on Message, label string) string {
	f.tb.Helper()
	defer f.lock()()
	return f.deliver("card.action.trigger", object{
		"operator": object{"open_id": user},
		"action":   object{"tag": "button", "value": object{"button": f.buttonValue(on, label)}},
		"context":  object{"open_message_id": on.ID},
	})
}

func (f *feishu) newID(prefix string) string {
	f.serial++
	return fmt.Sprint(prefix, f.serial)
}

func (f *feishu) deliver(kind string, event object) string {
	id := f.newID("ev_")
	f.events[id] = encode(object{
		"schema": "2.0", "header": object{"event_id": id, "event_type": kind, "app_id": feishuApp}, "event": event,
	})
	f.pending = append(f.pending, id)
	f.push()
	return id
}

func (f *feishu) Redeliver(delivery string) {
	defer f.lock()()
	if f.events[delivery] == nil {
		f.tb.Errorf("there was no delivery %q", delivery)
		return
	}
	f.pending = append(f.pending, delivery)
	f.push()
}

func (f *feishu) acknowledge(id string) {
	if len(f.pending) > 0 && f.pending[0] == id {
		f.pending = slices.Delete(f.pending, 0, 1)
		f.resume()
	}
}

// Drop also ends the tenant token, which a long outage would.
func (f *feishu) Drop() {
	defer f.lock()()
	if f.socket != nil {
		_ = f.socket.Close() // the bot may have closed it first
	}
	f.socket, f.token = nil, ""
	f.resume()
}

func (f *feishu) Unacknowledged() int {
	defer f.lock()()
	return len(f.pending)
}
