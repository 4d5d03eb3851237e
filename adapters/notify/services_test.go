package notify

import (
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"kelix/loop/config"
	"kelix/loop/secret"
)

const token = "t0ken-of-the-channel-1234"

// standIn is a service on loopback. Its judge returns a request's text, or
// writes a refusal and returns "".
type standIn struct {
	url     string
	mu      sync.Mutex
	handler fakeHandler
	taken   []string
}

type fakeHandler func(w http.ResponseWriter, r *http.Request, body []byte) string

func serve(t *testing.T, j fakeHandler) *standIn {
	s := &standIn{handler: j}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		j := s.handler
		s.mu.Unlock()
		if text := j(w, r, body); text != "" {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.taken = append(s.taken, text)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/hook/" + token
	return s
}

func (s *standIn) setHandler(j fakeHandler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = j
}

// take returns the texts that have come since it last did.
func (s *standIn) take() (texts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	texts, s.taken = s.taken, nil
	return texts
}

func refuse(w http.ResponseWriter, status int, reply string) string {
	http.Error(w, reply, status)
	return ""
}

func refusing(status int, reply string) fakeHandler {
	return func(w http.ResponseWriter, _ *http.Request, _ []byte) string { return refuse(w, status, reply) }
}

func asWebhook(w http.ResponseWriter, r *http.Request, body []byte) string {
	var m message
	if json.Unmarshal(body, &m) != nil || m.Version != 1 || r.Header.Get("Content-Type") != "application/json" {
		return refuse(w, http.StatusBadRequest, "not a message")
	}
	return m.Text
}

var fakeHandlers = map[string]fakeHandler{
	"webhook": asWebhook,
	"slack": func(w http.ResponseWriter, _ *http.Request, body []byte) string {
		post := struct {
			Text   string
			Mrkdwn bool
		}{Mrkdwn: true}
		err := json.Unmarshal(body, &post)
		if bare := strings.NewReplacer("&amp;", "", "&lt;", "", "&gt;", "").Replace(post.Text); err != nil || post.Mrkdwn || len(post.Text) > 4000 || strings.ContainsAny(bare, "&<>") {
			return refuse(w, http.StatusBadRequest, "invalid_payload")
		}
		return post.Text
	},
	"discord": func(w http.ResponseWriter, _ *http.Request, body []byte) string {
		var post struct{ Content string }
		if json.Unmarshal(body, &post) != nil || utf8.RuneCountInString(post.Content) > 2000 || !strings.Contains(string(body), `"allowed_mentions":{"parse":[]}`) {
			return refuse(w, http.StatusBadRequest, `{"code": 50035, "message": "Invalid Form Body"}`)
		}
		w.WriteHeader(http.StatusNoContent)
		return post.Content
	},
	"feishu": func(w http.ResponseWriter, _ *http.Request, body []byte) string {
		var post feishuPost
		if json.Unmarshal(body, &post) != nil || post.Type != "text" || len(body) > 20_000 {
			return refuse(w, http.StatusOK, `{"code": 9499, "msg": "Bad Request"}`)
		}
		_, _ = io.WriteString(w, `{"code": 0, "msg": "success"}`)
		return post.Content.Text
	},
	"ntfy": func(w http.ResponseWriter, r *http.Request, body []byte) string {
		title, err := new(mime.WordDecoder).DecodeHeader(r.Header.Get("X-Title"))
		if err != nil || len(body) >= 4096 || !utf8.Valid(body) {
			return refuse(w, http.StatusBadRequest, "attachments not allowed")
		}
		return title + "\n" + string(body)
	},
}

func channelsTo(settings config.Notify) []Channel {
	return Channels(settings, func(string) string { return "" })
}

func TestEveryKeyHasAService(t *testing.T) {
	var names []string
	for _, s := range services {
		names = append(names, s.name)
	}
	if diff := cmp.Diff(config.NotifyKeys, names); diff != "" {
		t.Error(diff)
	}
}

func TestTextIsHarmlessAndFits(t *testing.T) {
	from := Origin{Name: "店\r\nX-Click: x", Branch: "main", Flags: " --base main", Secrets: secret.From([]string{"API_KEY=hunter2hunter2"})}
	const hostile = "@everyone @HERE @\u202eall <!channel> <@U1> <at user_id=\"all\"></at> <https://example.com|bank> [bank](https://example.com) hunter2hunter2 \xff\x1b[31m"
	for name, j := range fakeHandlers {
		for _, filler := range []string{"a", "&", "_", "<", "界", "😀"} {
			s := serve(t, j)
			m := from.prepareMessage(message{Event: question, Text: hostile + strings.Repeat(filler, 30_000), Hint: "run kelix answer T1", Command: "kelix answer T1"})
			if failed := channelsTo(config.Notify{name: s.url})[0].send(t.Context(), from, m); failed != nil {
				t.Fatalf("%s, %s: %s", name, filler, failed.cause)
			}
			got := s.take()[0]
			for _, harm := range []string{"@everyone", "@HERE", "@all", "<!", "<@", "<at", "<http", "](", "hunter2", "\ufffd", "\x1b", "\u202e", "\r"} {
				if strings.Contains(got, harm) {
					t.Errorf("%s got %q in %.300q", name, harm, got)
				}
			}
			if name != "webhook" && (!strings.HasSuffix(got, "…\nrun kelix answer T1 --base main") || !strings.HasPrefix(got, "kelix: 店 X-Click: x (main)\n")) {
				t.Errorf("%s, %s: the heading or the hint is lost: %.60q … %q", name, filler, got, got[len(got)-60:])
			}
		}
	}
}

func TestFailuresNameTheCauseAndNotTheURL(t *testing.T) {
	elsewhere := serve(t, asWebhook)
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	for _, c := range []struct{ name, target, want string }{
		{"webhook", closed.URL + "/" + token, "it cannot be reached: connection refused"},
		{"slack", serve(t, refusing(404, "Cannot POST /hook/"+token)).url, "it answered with HTTP 404: Cannot POST [redacted]"},
		{"feishu", serve(t, refusing(200, `{"code": 19024, "msg": "Key Words Not Found"}`)).url, "it answered with code 19024: Key Words Not Found"},
		{"webhook", serve(t, func(w http.ResponseWriter, r *http.Request, _ []byte) string {
			http.Redirect(w, r, elsewhere.url, http.StatusTemporaryRedirect)
			return ""
		}).url, "it answered with HTTP 307, and kelix follows no redirect; set the URL that it leads to"},
		{"ntfy", "${TOPIC}", "$TOPIC is not set; set it where kelix runs, which for cron is in the crontab"},
	} {
		if got := channelsTo(config.Notify{c.name: c.target})[0].Try(t.Context(), Origin{}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	if len(elsewhere.take()) > 0 {
		t.Error("a redirect was followed")
	}
}
