package feishu

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
)

// memoryNetwork is a network in memory, on which a test's clock can skip every wait.
type memoryNetwork struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (p *memoryNetwork) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }

func (p *memoryNetwork) Close() error {
	p.once.Do(func() { close(p.closed) })
	return nil
}

func (p *memoryNetwork) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *memoryNetwork) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case p.conns <- server:
		return client, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// replay also fails if a goroutine outlives the conversation.
func replay(t *testing.T, script string) (got string) {
	synctest.Test(t, func(t *testing.T) {
		network := &memoryNetwork{conns: make(chan net.Conn), closed: make(chan struct{})}
		bot := New("cli_app", "the-secret", "http://"+network.Addr().String(), nil).(*feishu)
		bot.dial, bot.api.client.Transport = network.dial, &http.Transport{DialContext: network.dial}
		got = play(t, network, bot, script)
	})
	return got
}

func golden(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheLongConnectionDoesWhatTheSDKDid(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.golden") // the pattern is sound
	if len(files) == 0 {
		t.Fatal("there are no golden files")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want := golden(t, filepath.Base(file))
			if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(replay(t, want), "\n")); diff != "" {
				t.Errorf("-recorded +now:\n%s", diff)
			}
		})
	}
}

func TestListeningEndsWhileTheServerHasNotAnswered(t *testing.T) {
	for _, unanswered := range []string{"\nanswer ", "\nupgrade\n"} {
		before, _, _ := strings.Cut(golden(t, "events.golden"), unanswered)
		if got := replay(t, before+"\npause 1s\nstop"); !strings.HasSuffix(got, "\nstop\nclient returns <nil>\n") {
			t.Errorf("without %q:\n%s", unanswered, got)
		}
	}
}

func TestAnOddPingIntervalNeitherFloodsNorDropsTheConnection(t *testing.T) {
	opening, _, _ := strings.Cut(golden(t, "events.golden"), "# A message.")
	for config, want := range map[string]string{
		`{}`:                                    "4m0s",
		`{"PingInterval": -1}`:                  "4m0s",
		`{"PingInterval": 1}`:                   "2m1s",
		`{"PingInterval": 9223372036854775807}`: "4m5s", // no pong comes
	} {
		pong := fmt.Sprintf("send %q\n", "\x20\x00\x2a\x0c\x0a\x04type\x12\x04pong\x42"+string(rune(len(config)))+config)
		got := replay(t, opening+pong+"until\nuntil\nstop")
		if !strings.Contains(got, "until 2m0s\nclient sends ") || !strings.Contains(got, "until "+want+"\n") {
			t.Errorf("%s: want a ping at 2m0s and the next step at %s:\n%s", config, want, got)
		}
	}
}
