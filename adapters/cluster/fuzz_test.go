package cluster

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

// A message arrives as it was sent, whatever follows it; and whatever follows
// ends the link with a reason.
func FuzzLink(f *testing.F) {
	f.Add([]byte("caf\xe9\n"), ".\n+AAAA\n.AA==\n")
	f.Add([]byte{}, "Welcome to the cluster\n")
	f.Fuzz(func(t *testing.T, data []byte, noise string) {
		wire, end := io.Pipe()
		defer func() { _ = wire.Close() }()
		idle, idleEnd := io.Pipe()
		defer func() { _ = idleEnd.Close() }()
		sending := newLink(t.Context(), bufio.NewReader(idle), end, time.Hour)
		if err := sending.send(message{Kind: output, Data: data}); err != nil {
			t.Fatal(err)
		}
		var sent strings.Builder
		for lines, line := bufio.NewReader(wire), string(continuedMark); line[0] == continuedMark; sent.WriteString(line) {
			line, _ = lines.ReadString('\n') // the pipe stays open
		}
		receiving := newLink(t.Context(), bufio.NewReaderSize(strings.NewReader(sent.String()+noise), longestLine), io.Discard, time.Hour)
		if got := <-receiving.incoming; got.Kind != output || !bytes.Equal(got.Data, data) {
			t.Errorf("got %+v", got)
		}
		for receiving.ctx.Err() == nil {
			select {
			case <-receiving.incoming:
			case <-receiving.ctx.Done():
			}
		}
		if reason := context.Cause(receiving.ctx); errors.Is(reason, context.Canceled) {
			t.Errorf("the link ended with no reason of its own: %v", reason)
		}
	})
}
