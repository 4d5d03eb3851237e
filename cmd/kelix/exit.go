package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/urfave/cli/v2"

	"kelix/internal/shortage"
	"kelix/loop/fault"
)

// silentExit is an exit code whose reason has been printed, or need not be.
type silentExit int

func (s silentExit) Error() string { return fmt.Sprint("exit ", int(s)) }

const (
	exitFailed     silentExit = 1
	exitSetup      silentExit = 2
	exitNeedsOwner silentExit = 3
	exitLater      silentExit = 75
)

// interrupt is the signal that ended a run.
type interrupt struct{ signal syscall.Signal }

func (interrupt) Error() string { return "interrupted; no attempt was charged" }

// exitCode prints an error, and returns what the process should exit with.
func exitCode(err error) int {
	if _, isSilent := errors.AsType[silentExit](err); err != nil && !isSilent {
		stderr.Fault(asFault(err))
	}
	if lost := output.fault(); lost != nil {
		stderr.Fault(lost)
		err = cmp.Or[error](err, lost)
	}
	return int(codeOf(err))
}

func codeOf(err error) silentExit {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[silentExit](err); ok {
		return code
	}
	if cause, ok := errors.AsType[interrupt](err); ok {
		return 128 + silentExit(cause.signal)
	}
	switch asFault(err).Kind {
	case fault.Setup:
		return exitSetup
	case fault.Owner:
		return exitNeedsOwner
	case fault.Later:
		return exitLater
	}
	return exitFailed
}

func asFault(err error) *fault.Error {
	if short := shortage.Of(err); short != nil {
		return short
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[cli.ExitCoder](err); ok { // help for no such command
		return fault.New(fault.Setup, err.Error(), "see kelix help")
	}
	return cmp.Or(fault.OfDisk(err), &fault.Error{Cause: err.Error()})
}

// signalContext is never cancelled for a command that a signal simply ends.
var signalContext, cancelBySignal = context.WithCancelCause(context.Background())

// interruptible returns a context that a signal cancels, with that as its cause.
var interruptible = sync.OnceValue(func() context.Context {
	signals := make(chan os.Signal, 1)
	for _, each := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if each != syscall.SIGHUP || !signal.Ignored(each) { // as under nohup
			signal.Notify(signals, each)
		}
	}
	// A reader that goes away must not kill the runner in mid-step.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		received, _ := (<-signals).(syscall.Signal) // on Unix there is no other kind
		cancelBySignal(interrupt{received})
	}()
	return signalContext
})
