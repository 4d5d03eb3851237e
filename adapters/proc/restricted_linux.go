package proc

import (
	"context"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"kelix/loop/site"
)

// RunRestricted is Run for a command that is to inherit the rights of a thread, which restrict lessens for good.
func (s *Supervisor) RunRestricted(ctx context.Context, command site.Command, restrict func() error) (site.Exit, error) {
	// For a moment that thread has no more rights than the command, which could otherwise take it over.
	if err := Conceal(); err != nil {
		return site.Exit{}, err
	}
	return s.run(ctx, &job{command: command, around: func(start func() error) error {
		return onSpareThread(func() error {
			if err := restrict(); err != nil {
				return err
			}
			return start()
		})
	}})
}

// onSpareThread calls a function on a thread that then ends.
func onSpareThread(do func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != os.Getpid() {
			result <- do()
			return
		}
		// The first thread cannot end. While it is held here, the next goroutine gets another.
		defer runtime.UnlockOSThread()
		result <- onSpareThread(do)
	}()
	return <-result
}
