package proc

import (
	"context"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"kelix/loop"
)

const tick = 100 * time.Millisecond

// job is one supervised command.
type job struct {
	command    loop.Command
	cmd        *exec.Cmd
	family     family
	began      time.Time
	lastOutput atomic.Int64 // since began
	exited     chan struct{}
}

func (j *job) start(output *os.File) error {
	c := j.command
	j.cmd = exec.Command(c.Args[0], c.Args[1:]...)
	j.cmd.Dir, j.cmd.Stdout, j.cmd.Stderr = c.Dir, output, output
	j.cmd.Env = append(environment(c.Dir, c.Env), j.family.mark)
	if c.Stdin != "" {
		stdin, err := os.Open(c.Stdin)
		if err != nil {
			return err
		}
		defer stdin.Close()
		j.cmd.Stdin = stdin
	}
	wait, err := start(j.cmd)
	if err != nil {
		return err
	}
	j.family.leader = identify(j.cmd.Process.Pid)
	j.exited = make(chan struct{})
	go func() {
		defer close(j.exited)
		_ = wait() // the outcome is in ProcessState
	}()
	return nil
}

func (j *job) drain(pipe io.Reader) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := pipe.Read(buffer)
		j.lastOutput.Store(int64(time.Since(j.began)))
		if j.command.Output != nil {
			_, _ = j.command.Output.Write(buffer[:n]) // a full disk must not stall the process
		}
		if err != nil {
			return
		}
	}
}

func (j *job) watch(ctx context.Context) loop.Exit {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var exit loop.Exit
	for exit.Expired == 0 && ctx.Err() == nil && !j.hasExited() {
		select {
		case <-j.exited:
		case <-ctx.Done():
		case <-ticker.C:
			j.family.reapOrphans()
			exit = j.overdue()
		}
	}
	exit.Took = time.Since(j.began)
	if !j.hasExited() || hasChildren() {
		j.family.end()
	}
	select {
	case <-j.exited:
	case <-time.After(killWait):
		exit.Code = -1 // stuck in the kernel, or beyond our rights
		return exit
	}
	exit.Code = j.cmd.ProcessState.ExitCode()
	if status, ok := j.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		exit.Signal = unix.SignalName(status.Signal())
	}
	return exit
}

func (j *job) hasExited() bool {
	select {
	case <-j.exited:
		return true
	default:
		return false
	}
}

func (j *job) overdue() loop.Exit {
	elapsed := time.Since(j.began)
	switch c := j.command; {
	case elapsed >= c.Timeout:
		return loop.Exit{Expired: c.Timeout}
	case c.Silence > 0 && elapsed-time.Duration(j.lastOutput.Load()) >= c.Silence:
		return loop.Exit{Expired: c.Silence, Silent: true}
	}
	return loop.Exit{}
}
