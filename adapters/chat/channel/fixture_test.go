package channel_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/feishu"
	"kelix/adapters/chat/standin"
	"kelix/adapters/chat/telegram"
)

const waitTimeout = 10 * time.Second

// settings is what the bridge's config and environment say of a channel.
type settings struct {
	URL    string `toml:"api_url"`
	AppID  string `toml:"app_id"`
	secret string
}

type service struct {
	name  string
	start func(testing.TB) standin.Service
	open  func(settings, func(string)) channel.Channel
}

var services = []service{
	{"telegram", standin.Telegram, func(s settings, warn func(string)) channel.Channel {
		return telegram.New(s.secret, s.URL, warn)
	}},
	{"feishu", standin.Feishu, func(s settings, warn func(string)) channel.Channel {
		return feishu.New(s.AppID, s.secret, s.URL, warn)
	}},
}

// fixture is one channel and its stand-in.
type fixture struct {
	*testing.T
	standin.Probe
	service
	settings
	bot      channel.Channel
	user     string
	incoming chan channel.Incoming
	warnings chan string
}

// onEachChannel runs a test on every channel, and fails it if a limit was broken.
func onEachChannel(t *testing.T, test func(*fixture)) {
	t.Parallel()
	for _, service := range services {
		t.Run(service.name, func(t *testing.T) {
			t.Parallel()
			r := &fixture{
				T: t, Probe: service.start(t).(standin.Probe), service: service,
				incoming: make(chan channel.Incoming, 100), warnings: make(chan string, 100),
			}
			var tables map[string]settings
			_, err := toml.Decode(r.Config(), &tables)
			r.must(err)
			r.settings, r.user = tables[service.name], r.User(1)
			_, r.secret, _ = strings.Cut(r.Env()[0], "=")
			r.restart()
			test(r)
			if broken := r.Violations(); len(broken) > 0 {
				t.Errorf("limits were broken: %q", broken)
			}
		})
	}
}

// restart replaces the channel with one that remembers nothing.
func (f *fixture) restart() {
	if !strings.HasPrefix(f.URL, "http://127.0.0.1:") {
		f.Fatalf("%q is not a stand-in", f.URL)
	}
	f.bot = f.open(f.settings, func(warning string) { f.warnings <- warning })
}

func (f *fixture) listen() (stop func()) {
	return f.listenWith(func(in channel.Incoming) { f.incoming <- in })
}

func (f *fixture) listenWith(take func(channel.Incoming)) (stop func()) {
	ctx, cancel := context.WithCancel(f.Context())
	done, bot := make(chan struct{}), f.bot
	go func() {
		defer close(done)
		if err := bot.Listen(ctx, take); err != nil {
			f.Errorf("Listen: %v", err)
		}
	}()
	stop = func() {
		cancel()
		select {
		case <-done:
		case <-time.After(2 * time.Second):
			f.Error("Listen outlived its context")
		}
	}
	f.Cleanup(stop)
	return stop
}

func receive[T any](r *fixture, from <-chan T) T {
	r.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(waitTimeout):
		r.Fatal("nothing arrived")
		panic("unreachable")
	}
}

func (f *fixture) next() channel.Incoming {
	f.Helper()
	return receive(f, f.incoming)
}

func (f *fixture) await(what string, holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(waitTimeout); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (f *fixture) awaitAcknowledgements() {
	f.Helper()
	f.await("every acknowledgement", func() bool { return f.Unacknowledged() == 0 })
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// show sends Pat a card, and returns it as Pat sees it.
func (f *fixture) show(card channel.Card) standin.Message {
	f.Helper()
	id, err := f.bot.Send(f.Context(), f.user, card)
	f.must(err)
	messages := f.Messages(f.user)
	last := messages[len(messages)-1]
	if last.ID != id {
		f.Fatalf("Send returned %q for the message %q", id, last.ID)
	}
	return last
}

func (f *fixture) contains(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Errorf("no %.200q in %.400q", part, text)
		}
	}
}

func choiceButtons() [][]channel.Button {
	return [][]channel.Button{{
		{Label: "批准 ✅", Value: strings.Repeat("y", channel.LongestValue)}, {Label: "Reject", Value: `no "<&>"`},
	}}
}
