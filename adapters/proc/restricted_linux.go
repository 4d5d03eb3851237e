package proc

import (
	"context"
	"os"
	"os/exec"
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
	return s.run(ctx, &job{command: command, starter: func(cmd *exec.Cmd) (leader int, wait func() ending, err error) {
		err = onSpareThread(func() (err error) {
			if err = restrict(); err == nil {
				leader, wait, err = startAsChild(cmd)
			}
			return err
		})
		return leader, wait, err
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
