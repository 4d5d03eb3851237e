package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"kelix/adapters/internal/awake"
	"kelix/loop/fault"
	"kelix/loop/site"
)

const (
	// shutdownGrace is enough for a worker to end an agent that ignores SIGTERM.
	shutdownGrace = 8 * time.Second
	// largestBundle bounds what one snapshot may put on the owner's disk.
	largestBundle = 2 << 30
)

// connection is the coordinator's side of one worker's life. What that worker
// has prepared is known only here, and so is forgotten with it.
type connection struct {
	*link
	launcher *launcher
	tempDir  string
	tags     map[string]string
	prepared map[string]prepared // by worktree
	copies   string              // identifies the files of [git] copy that it has
}

type prepared struct{ dir, tree string }

func (s *node) connect(commit string) (*connection, error) {
	origin, err := s.repo.Origin(commit)
	if err != nil {
		return nil, err
	}
	launcher, err := launch(s.Supervisor, s.Launcher, s.repo.Root)
	if err != nil {
		return nil, err
	}
	reader, err := launcher.handshake(s.ctx)
	if err != nil {
		launcher.end(0)
		return nil, cmp.Or(context.Cause(s.ctx), startError(launcher, err))
	}
	silence := cmp.Or(s.silence, defaultSilence)
	c := &connection{
		link: newLink(context.Background(), reader, launcher.stdin, silence), launcher: launcher,
		tempDir: s.repo.LocalDir(), tags: origin.Tags, prepared: map[string]prepared{},
	}
	// Also between calls, a worker that is given up must not hold on to its node.
	context.AfterFunc(c.ctx, func() {
		if !errors.Is(context.Cause(c.ctx), errClosedByCoordinator) {
			launcher.end(0)
		}
	})
	if _, err := c.call(s.ctx, message{Kind: askOpen, Opening: openRequest{origin, s.Worker, silence}}, nil); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func startError(l *launcher, err error) error {
	const cannotRun, notFound = 126, 127
	if fault.Is(err, fault.Setup) {
		return err
	}
	lost := l.lostError(err)
	if l.exit.Code == cannotRun || l.exit.Code == notFound {
		return fault.New(fault.Setup, lost.Cause, "install the launcher here and kelix there, or end the launcher with /path/to/kelix worker").With(lost.Output)
	}
	return lost
}

var errClosedByCoordinator = errors.New("was closed")

func (c *connection) close() {
	c.disconnect(errClosedByCoordinator)
	c.launcher.end(shutdownGrace)
}

// call makes a request and waits for its answer. Whatever the worker sends
// meanwhile goes to onMessage, which returns false for what it does not expect.
func (c *connection) call(ctx context.Context, request message, onMessage func(message) bool) (message, error) {
	// An interrupted call has a while to end in good order.
	answered := make(chan struct{})
	defer close(answered)
	defer context.AfterFunc(ctx, func() {
		if !awake.Wait(answered, shutdownGrace) {
			c.disconnect(errors.New("did not stop when it was asked to"))
		}
	})()
	for err := c.send(request); err == nil; {
		var m message
		if m, err = c.receive(c.tempDir, largestBundle); err != nil {
			break
		}
		if m.Kind != done || request.Kind != askSnapshot || m.Failure != nil {
			m.file.Close()
		}
		if m.Kind == done {
			return m, m.Failure.err(fmt.Sprintf(" (on the worker behind `%s`)", c.launcher.text))
		}
		if onMessage == nil || !onMessage(m) {
			c.disconnect(errors.New("sent a message out of turn"))
		}
	}
	return message{}, cmp.Or[error](context.Cause(ctx), c.lostError())
}

// answer replies to the worker's question. If it cannot, the call finds out.
func (c *connection) answer(m message) {
	m.Kind = done
	_ = c.send(m)
}

// lostError waits for the end of a launcher whose link is disconnected.
func (c *connection) lostError() *site.LostError {
	<-c.launcher.ended
	return c.launcher.lostError(context.Cause(c.ctx))
}
