package proc

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"kelix/adapters/internal/awake"
	"kelix/loop/site"
)

const tick = 100 * time.Millisecond

// job is one supervised command.
type job struct {
	command      site.Command
	stdin        *os.File // in place of the command's
	starter      starter
	beforeEnding func() // if set, it is called before any process is asked to stop
	processTree  processTree
	leave        func() // ends the adoption of its orphans
	clock        *awake.Stopwatch
	lastOutput   atomic.Int64 // by the clock
	exited       chan struct{}
	ending       ending // once it has exited
	pipes        []*os.File
	draining     sync.WaitGroup
	meter        cpuMeter
}

// starter starts a command. The leader is a child of this process, from which all of the command's processes descend.
type starter func(cmd *exec.Cmd) (leader int, wait func() ending, err error)

// ending is how a command ended.
type ending struct {
	status  syscall.WaitStatus
	err     error // if that is not known, or it did not start after all
	isAlone bool  // no other process is left in its namespace
}

func startAsChild(cmd *exec.Cmd) (leader int, wait func() ending, err error) {
	waitForChild, err := start(cmd)
	if err != nil {
		return 0, nil, err
	}
	return cmd.Process.Pid, func() ending {
		if err := waitForChild(); cmd.ProcessState == nil {
			return ending{err: err}
		}
		return ending{status: statusOf(cmd.ProcessState)}
	}, nil
}

func (j *job) start() error {
	c := j.command
	output, err := j.pipeTo(c.Output)
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, output, output
	cmd.Env = slices.Concat(c.Defaults, environment(JobEnvironment(), c.Dir, c.Env, c.Unset...), []string{j.processTree.mark}) // the last of a name counts
	if c.Errors != nil {
		errors, err := j.pipeTo(c.Errors)
		if err != nil {
			return err
		}
		defer errors.Close()
		cmd.Stderr = errors
	}
	if j.stdin != nil {
		cmd.Stdin = j.stdin
	} else if c.Stdin != "" {
		stdin, err := os.Open(c.Stdin)
		if err != nil {
			return err
		}
		defer stdin.Close()
		cmd.Stdin = stdin
	}
	var wait func() ending
	j.leave, err = j.processTree.startAsSubreaper(func() (leader int, err error) {
		leader, wait, err = j.starter(cmd)
		return leader, err
	})
	if err != nil {
		return err
	}
	j.exited = make(chan struct{})
	go func() {
		defer close(j.exited)
		j.ending = wait()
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
	if !j.hasExited() || j.mayHaveLeftProcesses() {
		if j.beforeEnding != nil {
			j.beforeEnding()
		}
		j.processTree.end()
	}
	if !awake.Wait(j.exited, killWait) {
		exit.Code = -1 // stuck in the kernel, or beyond our rights
		return exit
	}
	exit.Code, exit.Signal = j.ending.status.ExitStatus(), unix.SignalName(j.ending.status.Signal())
	return exit
}

// mayHaveLeftProcesses spares most jobs a reading of the whole table of processes.
func (j *job) mayHaveLeftProcesses() bool {
	if j.processTree.hasNamespace {
		return !j.ending.isAlone
	}
	return !j.processTree.adopts || len(orphans()) > 0
}

func (j *job) hasExited() bool { return isClosed(j.exited) }

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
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
