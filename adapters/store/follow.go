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
		if info, err := live.Stat(); err != nil || !isSameFile(info, s.path(liveFile)) {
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

// ContextUsed returns the size of the largest conversation that a running agent
// has lately reported, or 0.
func (s Store) ContextUsed() (tokens int) {
	const tail = 256 << 10
	live, err := os.Open(s.path(liveFile))
	if err != nil {
		return 0
	}
	defer live.Close()
	_, _ = live.Seek(-tail, io.SeekEnd) // a shorter file is read from its start
	data, _ := io.ReadAll(live)         // what cannot be read is not shown
	byWorker := map[int]int{}
	for text := range bytes.Lines(data) {
		if bytes.Contains(text, []byte(event.ContextUsed{}.Name())) || bytes.Contains(text, []byte(event.AgentEnded{}.Name())) {
			line, e := decodeLine(text)
			switch _, e = event.Split(e); e := e.(type) {
			case event.ContextUsed:
				byWorker[line.Worker] = e.Tokens
			case event.AgentEnded:
				delete(byWorker, line.Worker)
			}
		}
	}
	for _, used := range byWorker {
		tokens = max(tokens, used)
	}
	return tokens
}
