package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// webhook is a webhook on loopback, which can be made to hang.
type webhook struct {
	url    string
	hangs  atomic.Bool
	mu     sync.Mutex
	events []string
}

const webhookToken = "a-path-that-is-a-secret"

func newWebhook(t *testing.T) *webhook {
	h := &webhook{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var m struct{ Event string }
		if err := json.NewDecoder(r.Body).Decode(&m); err != nil || h.hangs.Load() {
			select {
			case <-r.Context().Done():
			case <-t.Context().Done():
			}
			return
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.events = append(h.events, m.Event)
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + "/" + webhookToken
	return h
}

func (h *webhook) got(events ...string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Equal(h.events, events)
}

func TestNotifyDuringARunAndAfterItsDeath(t *testing.T) {
	t.Parallel()
	h, s := newWebhook(t), newScratch(t)
	s.write(".kelix/kelix.toml", defaultConfig+"[notify]\nwebhook = '"+h.url+"'\n")
	s.write(".kelix/backlog.md", backlog(1, 3))
	s.start(`case $KELIX_TASK in
T1) report '{"status": "blocked", "question": "which?"}';;
T3) if mkdir "$OUT/waiting"; then sleep 300; fi; work;;
*) work;; esac`)
	run := s.command("kelix", "loop")
	must(t, run.Start())
	asked := eventually(func() bool {
		_, err := os.Stat(s.out + "/waiting")
		outbox, _ := os.ReadFile(s.dir + "/.git/kelix/outbox.jsonl")
		latest := string(outbox[strings.LastIndex(string(outbox), "\n")+1:])
		return err == nil && h.got("question") && !strings.Contains(latest, `"letters"`)
	})
	s.run(0, "kelix", "loop") // finds the other at work
	untouched := h.got("question")
	must(t, run.Process.Kill())
	_ = run.Wait() // it was killed
	s.run(3, "kelix", "loop")
	if !asked || !untouched || !h.got("question", "landed", "landed") {
		t.Errorf("asked during the run: %t; left to that run: %t; in all: %v", asked, untouched, h.events)
	}
}

func TestNotifyOutlastsAHangAndKeepsTheURL(t *testing.T) {
	t.Parallel()
	h, s := newWebhook(t), newScratch(t)
	s.env = append(s.env, "WHERE="+h.url)
	s.write(".kelix/kelix.toml", defaultConfig+"[notify]\nwebhook = '$WHERE'\ncommand = 'echo $WHERE; sleep 300 & echo $! > $OUT/pid; wait'\n")
	s.write("../url", h.url)
	s.start(`env > "$OUT/env"; cat "$OUT/url"; work`)
	h.hangs.Store(true)
	said := s.run(0, "kelix", "loop")
	requireText(t, said, "webhook: it did not answer in time", "command: it did not answer in time")
	if alive(strings.TrimSpace(s.read("../pid"))) {
		t.Error("the command's child outlived the run")
	}
	h.hangs.Store(false)
	s.run(0, "kelix", "config", "set", "notify.command", "echo $WHERE; exit 1")
	said += s.run(0, "kelix", "loop")
	requireText(t, said, "status 1: [redacted]")
	if !h.got("landed") {
		t.Errorf("the next run sent %v", h.events)
	}
	said += s.run(0, "kelix", "config", "set", "notify.ntfy", h.url) + s.run(0, "kelix", "config") + s.run(0, "kelix", "doctor")
	if strings.Contains(said+s.read("../env"), webhookToken) {
		t.Errorf("the URL was shown, or reached the agent:\n%s", said)
	}
	s.run(1, "grep", "-r", webhookToken, ".git/kelix")
}
