package channel_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"kelix/adapters/chat/channel"
	"kelix/loop/fault"
)

func TestTextArrivesAsItWasWritten(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		r.listen()
		seen := map[string]bool{"": true}
		for _, text := range []string{"/gsd:progress", "/quick 修复登录 👩‍👩‍👧\n  <b>&amp; \"now\"", "ask pat@example.com"} {
			r.Say(r.user, text)
			got := r.next()
			if want := (channel.Incoming{ID: got.ID, User: r.user, Text: text}); got != want || seen[got.ID] {
				r.Errorf("got %+v, want %+v with a new ID", got, want)
			}
			seen[got.ID] = true
		}
		r.awaitAcknowledgements()
	})
}

func TestAGroupMessageLosesTheMentionOfTheBot(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		r.listen()
		for _, text := range []string{"/progress", "/use shop", "/gsd:plan-phase 2", "你好"} {
			r.SayInGroup(r.user, text)
			if got := r.next(); got != (channel.Incoming{ID: got.ID, User: r.user, Text: text, InGroup: true}) {
				r.Errorf("%q arrived as %+v", text, got)
			}
		}
	})
}

func TestNoiseIsAcknowledgedAndIgnored(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		r.listen()
		r.Noise(r.user)
		r.awaitAcknowledgements()
		if len(r.incoming) > 0 {
			r.Errorf("got %+v", r.next())
		}
	})
}

func TestAPressNamesItsButtonAndCard(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		r.listen()
		card := r.show(channel.Card{Title: "T1 is held", Buttons: choiceButtons()})
		for _, button := range choiceButtons()[0] {
			r.Press(r.user, card, button.Label)
			if got := r.next(); got != (channel.Incoming{ID: got.ID, User: r.user, Button: button.Value, Message: card.ID}) {
				r.Errorf("%q arrived as %+v", button.Label, got)
			}
		}
		r.awaitAcknowledgements()
	})
}

func TestARedeliveryHasTheSameIDAcrossARestart(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		card := r.show(channel.Card{Title: "T1 is held", Buttons: choiceButtons()})
		for _, deliver := range []func() string{
			func() string { return r.Say(r.user, "/progress") },
			func() string { return r.Press(r.user, card, "Reject") },
		} {
			delivery := deliver()
			var got [2]channel.Incoming
			for i := range got {
				if i > 0 {
					r.Redeliver(delivery)
				}
				r.restart()
				stop := r.listen()
				got[i] = r.next()
				r.awaitAcknowledgements()
				stop()
			}
			if got[0] != got[1] || got[0].ID == "" {
				r.Errorf("got %+v", got)
			}
		}
	})
}

func TestNothingIsAcknowledgedBeforeItIsTaken(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		r.listenWith(func(in channel.Incoming) {
			r.incoming <- in
			<-r.Context().Done()
		})
		r.Say(r.user, "/progress")
		first := r.next()
		r.show(channel.Card{Text: "time enough for an acknowledgement to arrive"})
		if r.Unacknowledged() != 1 {
			r.Fatal("the message was acknowledged while take ran")
		}
		r.restart()
		r.listen()
		if again := r.next(); again != first {
			r.Errorf("the next process got %+v, want %+v", again, first)
		}
	})
}

func TestADroppedConnectionLosesNothing(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		r.listen()
		for _, text := range []string{"before", "between", "after"} {
			r.Say(r.user, text)
			if got := r.next(); got.Text != text {
				r.Errorf("got %+v, want %q", got, text)
			}
			r.awaitAcknowledgements()
			r.Drop()
		}
	})
}

func TestAWrongCredentialNamesCauseAndFix(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		right := r.secret
		for _, wrong := range []string{right + "x", right + "\n%zz", ""} {
			r.secret = wrong
			r.restart()
			ctx, cancel := context.WithTimeout(r.Context(), waitTimeout)
			_, sendErr := r.bot.Send(ctx, r.user, channel.Card{Text: "hello"})
			for _, err := range []error{sendErr, r.bot.Listen(ctx, func(channel.Incoming) {})} {
				known, ok := errors.AsType[*fault.Error](err)
				if !ok || known.Kind != fault.Setup || strings.Contains(fmt.Sprintf("%#v", known), right) {
					r.Fatalf("%q gave %#v", wrong, err)
				}
				r.contains(known.Cause, r.name+": ")
				r.contains(known.Hint, "_env")
			}
			cancel()
		}
	})
}

func TestABrokenProxyIsAWarningWithoutTheSecret(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"msg": "cannot pass on `+r.secret+`", "ok": 0}`, http.StatusBadGateway)
		}))
		defer proxy.Close()
		r.URL = proxy.URL
		r.restart()
		defer r.listen()()
		warning := receive(r, r.warnings)
		r.contains(warning, r.name+": ", "api_url")
		if strings.Contains(warning, r.secret) {
			r.Errorf("the secret is in %q", warning)
		}
	})
}

func TestTheChannelsPrintNothing(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), os.Args[0],
		"-test.timeout=1m", "-test.run=Press|Noise|Dropped|Credential|Proxy").CombinedOutput()
	if err != nil || !strings.HasPrefix(string(out), "PASS\n") {
		t.Errorf("%v: %s", err, out)
	}
}
