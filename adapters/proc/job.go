package proc

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"kelix/adapters/internal/awake"
	"kelix/loop/site"
)

const tick = 100 * time.Millisecond

// job is one supervised command.
type job struct {
	command     site.Command
	stdin       *os.File                       // in place of the command's
	around      func(start func() error) error // if set, it calls what starts the process
	cmd         *exec.Cmd
	processTree processTree
	leave       func() // ends the adoption of its orphans
	clock       *awake.Stopwatch
	lastOutput  atomic.Int64 // by the clock
	exited      chan struct{}
	pipes       []*os.File
	draining    sync.WaitGroup
	meter       cpuMeter
}

func (j *job) start() error {
	c := j.command
	output, err := j.pipeTo(c.Output)
	if err != nil {
		return err
	}
	defer output.Close()
	j.cmd = exec.Command(c.Args[0], c.Args[1:]...)
	j.cmd.Dir, j.cmd.Stdout, j.cmd.Stderr = c.Dir, output, output
	j.cmd.Env = slices.Concat(c.Defaults, environment(JobEnvironment(), c.Dir, c.Env, c.Unset...), []string{j.processTree.mark}) // the last of a name counts
	if c.Errors != nil {
		errors, err := j.pipeTo(c.Errors)
		if err != nil {
			return err
		}
		defer errors.Close()
		j.cmd.Stderr = errors
	}
	if j.stdin != nil {
		j.cmd.Stdin = j.stdin
	} else if c.Stdin != "" {
		stdin, err := os.Open(c.Stdin)
		if err != nil {
			return err
		}
		defer stdin.Close()
		j.cmd.Stdin = stdin
	}
	var wait func() error
	begin := func() (err error) {
		wait, err = start(j.cmd)
		return err
	}
	j.leave, err = j.processTree.startAsSubreaper(func() (pid int, err error) {
		if j.around != nil {
			err = j.around(begin)
		} else {
			err = begin()
		}
		if err != nil {
			return 0, err
		}
		return j.cmd.Process.Pid, nil
	})
	if err != nil {
		return err
	}
	j.exited = make(chan struct{})
	go func() {
		defer close(j.exited)
		_ = wait() // the outcome is in ProcessState
	}()
	return nil
}

// pipeTo returns the end of a pipe for the process to write to.
func (j *job) pipeTo(sink io.Writer) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	j.pipes = append(j.pipes, reader)
	j.draining.Go(func() {
		buffer := make([]byte, 32<<10)
		for {
			n, err := reader.Read(buffer)
			j.lastOutput.Store(int64(j.clock.Elapsed()))
			if sink != nil {
				_, _ = sink.Write(buffer[:n]) // a full disk must not stall the process
			}
			if err != nil {
				return
			}
		}
	})
	return writer, nil
}

func (j *job) closePipes() {
	for _, pipe := range j.pipes {
		defer pipe.Close()
		// Only a process out of reach, such as another user's, can still hold it.
		defer awake.AfterFunc(time.Second, func() { _ = pipe.SetReadDeadline(time.Now()) })() // fails only if it is closed
	}
	j.draining.Wait()
}

func (j *job) watch(ctx context.Context) site.Exit {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var exit site.Exit
	for lingering := false; !lingering && exit.Expired == 0 && ctx.Err() == nil && !j.hasExited(); {
		select {
		case <-j.exited:
		case <-ctx.Done():
		case <-ticker.C:
			reapOrphans()
			if lingering = j.command.Poll != nil && j.command.Poll(); !lingering {
				exit = j.exceededLimit()
			}
		}
	}
	exit.Took = j.clock.Elapsed()
	j.processTree.stopOwningOrphans()
	if !j.hasExited() || !j.processTree.adopts || j.processTree.leavesOrphans() {
		j.processTree.end()
	}
	if !awake.Wait(j.exited, killWait) {
		exit.Code = -1 // stuck in the kernel, or beyond our rights
		return exit
	}
	exit.Code, exit.Signal = j.cmd.ProcessState.ExitCode(), unix.SignalName(signalOf(j.cmd.ProcessState))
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

func (j *job) exceededLimit() site.Exit {
	elapsed := j.clock.Elapsed()
	switch c := j.command; {
	case elapsed >= c.Timeout:
		return site.Exit{Expired: c.Timeout}
	case c.Silence > 0 && j.idleFor(elapsed) >= c.Silence:
		return site.Exit{Expired: c.Silence, Silent: true}
	}
	return site.Exit{}
}
