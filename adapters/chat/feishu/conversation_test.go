package feishu

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"kelix/adapters/chat/channel"
	"kelix/loop/fault"
)

// stepDelay is how long the client is given to react to each step.
const stepDelay = 300 * time.Millisecond

var (
	varyingText     = regexp.MustCompile(`(Sec-Websocket-Key: |oapi-sdk-go/)\S+`)
	serverErrorText = regexp.MustCompile(`\d+: stand-in [a-z ]+`)
)

// conversation plays the server's side of a golden file, and notes what the client does.
type conversation struct {
	t        *testing.T
	host     string
	stop     func()
	client   chan string      // what the client did, as lines
	requests chan chan string // for each request that waits, where its answer goes
	socket   atomic.Pointer[websocket.Conn]
	upgraded time.Time
	lines    []string
}

// play returns the script with the client's lines as they came now.
func play(t *testing.T, listener net.Listener, bot *feishu, script string) string {
	ctx, stop := context.WithCancel(t.Context())
	c := &conversation{
		t: t, host: listener.Addr().String(), stop: stop,
		client: make(chan string, 100), requests: make(chan chan string, 1),
	}
	server := &http.Server{Handler: c}
	go func() { _ = server.Serve(listener) }() // ends with Close
	defer func() { _ = server.Close() }()      // the test is over
	defer stop()
	bot.warn = func(warning string) {
		cause, hint, _ := strings.Cut(warning, "; trying again: ")
		c.client <- fmt.Sprintf("client warns %q %q", serverErrorText.FindString(cause), hint)
	}
	go func() {
		err := bot.Listen(ctx, func(in channel.Incoming) { c.client <- fmt.Sprintf("client takes %+v", in) })
		if known, ok := errors.AsType[*fault.Error](err); ok && known.Kind == fault.Owner {
			c.client <- fmt.Sprintf("client gives up %q %q", serverErrorText.FindString(known.Cause), known.Hint)
			return
		}
		time.Sleep(stepDelay / 2) // so that the server notes the end of the connection first
		c.client <- fmt.Sprintf("client returns %v", err)
	}()
	for line := range strings.Lines(script) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
			c.lines = append(c.lines, line)
		case !strings.HasPrefix(line, "client "):
			c.step(line)
			time.Sleep(stepDelay)
			c.collect()
		}
	}
	return strings.Join(c.lines, "\n") + "\n"
}

func (c *conversation) collect() {
	for len(c.client) > 0 {
		c.lines = append(c.lines, <-c.client)
	}
}

func (c *conversation) step(line string) {
	verb, argument, _ := strings.Cut(line, " ")
	if verb == "until" {
		next := receive(c.t, c.client)
		c.lines = append(c.lines, fmt.Sprint("until ", time.Since(c.upgraded).Round(time.Second)), next)
		return
	}
	content, _ := strconv.Unquote(argument) // empty for the steps that have none
	var err error
	switch verb {
	case "answer", "upgrade":
		answer := receive(c.t, c.requests)
		c.collect()
		c.upgraded = time.Now()
		answer <- strings.ReplaceAll(content, "HOST", c.host)
	case "send":
		err = c.socket.Load().WriteMessage(websocket.BinaryMessage, []byte(content))
	case "text":
		err = c.socket.Load().WriteMessage(websocket.TextMessage, []byte(content))
	case "close":
		err = c.socket.Load().WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseGoingAway, ""))
	case "drop":
		err = c.socket.Swap(nil).Close()
	case "pause":
		var length time.Duration
		length, err = time.ParseDuration(argument)
		time.Sleep(length)
	case "stop":
		c.stop()
	default:
		err = errors.New("there is no such step")
	}
	if err != nil {
		c.t.Fatalf("%s: %v", line, err)
	}
	c.lines = append(c.lines, line)
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Hour):
		t.Fatal("the client did nothing")
	}
	return value
}

func (c *conversation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case tokenPath:
		c.client <- "client signs in"
		fmt.Fprint(w, `{"tenant_access_token": "t-token", "expire": 7200}`)
		return
	case "/open-apis/bot/v3/info":
		fmt.Fprint(w, `{"bot": {"open_id": "ou_bot"}}`)
		return
	}
	request, _ := httputil.DumpRequest(r, true) // what is missing shows in the comparison
	c.client <- fmt.Sprintf("client asks %q", varyingText.ReplaceAllString(strings.ReplaceAll(string(request), c.host, "HOST"), "${1}*"))
	answers := make(chan string, 1)
	c.requests <- answers
	select {
	case <-r.Context().Done():
	case answer := <-answers:
		if answer == "" {
			c.serveSocket(w, r)
		} else if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, answer) // the client may hang up once it has the status
			_ = conn.Close()
		}
	}
}

func (c *conversation) serveSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.Close() }() // a step may have closed it first
	socket.SetCloseHandler(func(int, string) error { return nil })
	c.socket.Store(socket)
	for {
		kind, frame, err := socket.ReadMessage()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok && c.socket.Load() == socket {
			c.client <- fmt.Sprint("client closes ", closed.Code)
		}
		if err != nil {
			return
		}
		if kind != websocket.BinaryMessage {
			c.client <- "client uses a text message"
		}
		c.client <- fmt.Sprintf("client sends %q", frame)
	}
}
