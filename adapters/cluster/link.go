package cluster

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"kelix/adapters/internal/awake"
)

// Messages travel as lines of base64, since a launcher may hold output back
// until a line is whole, as srun does. A line's first byte says whether the
// message goes on; an empty message is a heartbeat.
const (
	continuedMark, finalMark = '+', '.'

	lineBytes      = 48 << 10
	longestLine    = 2 * lineBytes
	largestMessage = 64 << 20
	chunkBytes     = 256 << 10

	defaultSilence       = 30 * time.Second
	heartbeatsPerSilence = 10
)

var errClosed = errors.New("closed the connection")

// link is one side of a conversation. Its context ends, with the reason, when
// the other side is gone; nothing is sent or received after that.
type link struct {
	ctx            context.Context
	disconnect     context.CancelCauseFunc
	silence        atomic.Int64
	silenceChanged chan struct{}
	incoming       chan message
	outgoing       chan message
}

func newLink(ctx context.Context, from *bufio.Reader, to io.Writer, silence time.Duration) *link {
	l := &link{incoming: make(chan message), outgoing: make(chan message), silenceChanged: make(chan struct{}, 1)}
	l.ctx, l.disconnect = context.WithCancelCause(ctx)
	l.silence.Store(int64(silence))
	go func() { l.disconnect(l.read(from)) }()
	go func() { l.disconnect(l.write(to)) }()
	return l
}

func (l *link) setSilence(silence time.Duration) {
	l.silence.Store(int64(silence))
	select {
	case l.silenceChanged <- struct{}{}:
	default:
	}
}

func (l *link) read(from *bufio.Reader) error {
	var pending bytes.Buffer
	decoder := gob.NewDecoder(&pending)
	for {
		line, err := l.readLine(from)
		if err != nil {
			return err
		}
		data, err := base64.StdEncoding.AppendDecode(nil, line[1:])
		if err != nil || line[0] != continuedMark && line[0] != finalMark {
			return errors.New("sent a line that is no message")
		}
		if pending.Write(data); pending.Len() > largestMessage {
			return errors.New("sent a message that is too large")
		}
		if line[0] == continuedMark || pending.Len() == 0 {
			continue
		}
		var m message
		if err := decoder.Decode(&m); err != nil {
			return fmt.Errorf("sent a message that cannot be read (%w)", err)
		}
		select {
		case l.incoming <- m:
		case <-l.ctx.Done():
			return nil
		}
	}
}

// readLine counts silence only while it waits: a side that is slow to take
// messages must not blame the other.
func (l *link) readLine(from *bufio.Reader) ([]byte, error) {
	silence := time.Duration(l.silence.Load())
	defer awake.AfterFunc(silence, func() { l.disconnect(fmt.Errorf("was silent for %s", silence)) })()
	line, err := from.ReadSlice('\n')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return nil, errors.New("sent a line that is too long")
	case err != nil:
		return nil, errClosed
	}
	return line, nil
}

func (l *link) write(to io.Writer) error {
	var pending, lines bytes.Buffer
	encoder := gob.NewEncoder(&pending)
	for {
		pending.Reset()
		lines.Reset()
		select {
		case m := <-l.outgoing:
			if err := encoder.Encode(m); err != nil {
				return fmt.Errorf("cannot be sent a message (%w)", err)
			}
		case <-time.After(time.Duration(l.silence.Load()) / heartbeatsPerSilence):
		case <-l.silenceChanged:
		case <-l.ctx.Done():
			return nil
		}
		for last := false; !last; {
			data, mark := pending.Next(lineBytes), byte(continuedMark)
			if last = pending.Len() == 0; last {
				mark = finalMark
			}
			lines.Write(append(base64.StdEncoding.AppendEncode([]byte{mark}, data), '\n'))
		}
		if _, err := to.Write(lines.Bytes()); err != nil {
			return errClosed
		}
	}
}

// send sends a message after its file, which it closes.
func (l *link) send(m message) error {
	if m.file != nil {
		defer m.file.Close()
		if _, err := io.CopyBuffer(messageWriter{l, chunk}, io.NewSectionReader(m.file, 0, math.MaxInt64), make([]byte, chunkBytes)); err != nil {
			l.disconnect(err) // half a file cannot be taken back
		}
	}
	if l.ctx.Err() == nil {
		select {
		case l.outgoing <- m:
		case <-l.ctx.Done():
		}
	}
	return context.Cause(l.ctx)
}

// receive returns the next message. Its file, if it has one, is in the folder,
// and the caller closes it.
func (l *link) receive(dir string, largestFile int64) (message, error) {
	var file *os.File
	for size := int64(0); ; {
		var m message
		select {
		case m = <-l.incoming:
		case <-l.ctx.Done():
		}
		if l.ctx.Err() != nil {
			file.Close()
			return message{}, context.Cause(l.ctx)
		}
		if m.Kind != chunk {
			m.file = file
			return m, nil
		}
		var err error
		if size += int64(len(m.Data)); size > largestFile {
			err = fmt.Errorf("it is above %d MiB", largestFile>>20)
		} else if file == nil {
			file, err = tempFile(dir)
		}
		if _, writeErr := file.Write(m.Data); cmp.Or(err, writeErr) != nil {
			l.disconnect(fmt.Errorf("sent a file that cannot be kept (%w)", cmp.Or(err, writeErr)))
		}
	}
}

// messageWriter makes a message of each write.
type messageWriter struct {
	link *link
	kind kind
}

func (s messageWriter) Write(p []byte) (int, error) {
	if err := s.link.send(message{Kind: s.kind, Data: slices.Clone(p)}); err != nil {
		return 0, err
	}
	return len(p), nil
}
