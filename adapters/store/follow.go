package store

import (
	"bytes"
	"context"
	"io"
	"os"
	"time"

	"kelix/loop/event"
)

// Follow visits the events of the run at work, from its first, until it ends.
func (s Store) Follow(ctx context.Context, visit func(time.Time, event.Event)) error {
	var live *os.File
	defer func() { live.Close() }()
	var pending []byte
	for {
		running := s.Running() // before reading, so that the last events are not missed
		if live != nil {
			more, err := io.ReadAll(live)
			if err != nil {
				return err
			}
			pending = append(pending, more...)
			whole := bytes.LastIndexByte(pending, '\n') + 1
			for text := range bytes.Lines(pending[:whole]) {
				if line, e := decodeLine(text); e != nil {
					visit(line.Time, e)
				}
			}
			pending = pending[whole:]
		}
		if !running {
			return nil
		}
		// The file is new, or the one that is open was a dead run's.
		if info, err := live.Stat(); err != nil || !isAt(info, s.path(liveFile)) {
			if next, err := os.Open(s.path(liveFile)); err == nil {
				live.Close()
				live, pending = next, nil
				continue
			}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(100 * time.Millisecond):
		}
	}
}
