package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"kelix/loop/fault"
	"kelix/loop/secret"
)

// worker serves one coordinator.
type worker struct {
	*link
	secrets   secret.Set
	slot      *workerSlot // nil until it is opened
	worktrees map[string]*localWorktree
}

// Serve works for the coordinator at the other end of the streams, until that
// closes them or goes silent. It leaves no process behind.
func Serve(ctx context.Context, from io.Reader, to io.Writer, secrets secret.Set) error {
	reader := bufio.NewReaderSize(from, longestLine)
	if err := answerHandshake(ctx, reader, to); err != nil {
		return err
	}
	w := &worker{link: newLink(ctx, reader, to, defaultSilence), secrets: secrets, worktrees: map[string]*localWorktree{}}
	_, err := w.serve()
	w.disconnect(errClosed)
	if w.slot != nil {
		w.slot.release()
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil || errors.Is(err, errClosed):
		return nil
	}
	return fault.New(fault.Later, "the coordinator "+err.Error(), "its next run starts a new worker")
}

func answerHandshake(ctx context.Context, from *bufio.Reader, to io.Writer) error {
	heard := make(chan string, 1)
	go func() {
		line, _ := from.ReadSlice('\n') // anything but a greeting is refused alike
		heard <- string(line)
	}()
	var theirs int
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case line := <-heard:
		if _, err := fmt.Sscanf(line, coordinatorGreeting+" %d", &theirs); err != nil {
			return fault.New(fault.Setup, "no coordinator is on stdin", "kelix loop starts workers, through a [workers] launcher that passes stdin on")
		}
	}
	// A banner may not have ended its line.
	if _, err := fmt.Fprintf(to, "\n%s %d\n", workerGreeting, protocol); err != nil || theirs == protocol {
		return err
	}
	return fault.New(fault.Setup, fmt.Sprintf("the coordinator speaks protocol version %d, and this worker version %d", theirs, protocol), "install the same kelix on both machines")
}

// serve answers requests until an answer comes. The set-up's commands arrive
// so, while the worker waits to hear how the set-up went.
func (w *worker) serve() (answer message, err error) {
	for {
		var dir string // no file comes before there is a slot
		if w.slot != nil {
			dir = w.slot.dir
		}
		request, err := w.receive(dir, math.MaxInt64)
		if err != nil || request.Kind == done {
			return request, err
		}
		reply, err := w.handle(request)
		request.file.Close()
		reply.Kind, reply.Failure = done, failureOf(err)
		secret.ScrubAll(w.secrets, &reply.Failure)
		if err := w.send(reply); err != nil {
			return message{}, err
		}
	}
}

// ask puts a question to the coordinator.
func (w *worker) ask(question message) (message, error) {
	if err := w.send(question); err != nil {
		return message{}, err
	}
	answer, err := w.serve()
	if err != nil {
		return message{}, err
	}
	return answer, answer.Failure.err("")
}

func (w *worker) handle(request message) (reply message, err error) {
	if (w.slot == nil) != (request.Kind == askOpen) {
		return reply, fmt.Errorf("the request %q is out of turn", request.Kind)
	}
	switch request.Kind {
	case askOpen:
		w.setSilence(request.Opening.Silence)
		w.slot, err = takeSlot(w.ctx, request.Opening)
	case askCopies:
		err = unpackCopies(request.file, w.slot.cache.Root)
	case askPrepare, askConfine:
		reply.Dir, err = w.worktree(request).prepare(request.State)
		reply.Warning = w.worktree(request).SandboxWarning()
	case askRestore:
		err = w.worktree(request).Restore()
	case askPutPlan:
		err = w.worktree(request).putPlan(request.Plan)
	case askPlan:
		reply.Plan, err = w.worktree(request).plan()
	case askSnapshot:
		reply.Tree, reply.file, err = w.worktree(request).snapshot()
	case askAgent:
		reply.Result, err = w.runAgent(request.Job, request.Instructions)
	case askRun:
		reply.Exit, err = w.run(request.Command, request.SplitErrors)
	default:
		err = fmt.Errorf("the request %q is unknown", request.Kind)
	}
	return reply, err
}
