package proc

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"kelix/adapters/internal/awake"
	"kelix/loop/site"
)

// Supervisor runs agents and checks, any number at once.
type Supervisor struct {
	token      string // names this kelix process in its descendants' environment
	jobs       atomic.Int64
	recordPath string
	namespaces namespaces

	recording sync.Mutex
	record    *os.File // open while this process holds the run lock
	origin    string   // what the record's lines start with
	taken     []bool   // the record's lines that running jobs have
}

// NewSupervisor returns a supervisor that keeps its record at the path.
func NewSupervisor(recordPath string) *Supervisor {
	return &Supervisor{token: rand.Text(), recordPath: recordPath}
}

// The token is in the variable's name, so that a kelix which runs below
// another adds its mark instead of replacing one.
func jobMark(token string) string    { return "KELIX_JOB_" + token + "=" }
func writerMark(token string) string { return "KELIX_WRITER_" + token + "=" }

// Uninterruptible returns the environment for a tool that must not be cut
// short. If kelix dies, the next run waits for such a tool to finish.
func (s *Supervisor) Uninterruptible() string { return writerMark(s.token) + "1" }

// Run runs a command until it exits, runs out of time or is interrupted, and
// then ends all that it started.
func (s *Supervisor) Run(ctx context.Context, command site.Command) (site.Exit, error) {
	return s.RunFed(ctx, command, nil)
}

// RunFed is Run for a command whose stdin is an open file, such as a pipe.
func (s *Supervisor) RunFed(ctx context.Context, command site.Command, stdin *os.File) (site.Exit, error) {
	return s.run(ctx, &job{command: command, stdin: stdin, starter: startAsChild})
}

func (s *Supervisor) run(ctx context.Context, j *job) (site.Exit, error) {
	if ctx.Err() != nil {
		return site.Exit{}, context.Cause(ctx)
	}
	mark := jobMark(s.token) + strconv.FormatInt(s.jobs.Add(1), 10) + "."
	j.clock, j.processTree.mark = awake.Start(), mark
	defer j.clock.Stop()
	defer j.closePipes()
	if err := j.start(); err != nil {
		return site.Exit{}, fmt.Errorf("starting %s: %w", j.command.Args[0], err)
	}
	defer j.leave()
	defer s.recordLeader(j.processTree.leader)()
	exit := j.watch(ctx)
	if exit.Expired == 0 && j.hasExited() && caughtOurSignal(j.ending.status) {
		select { // kelix may not have seen its own yet
		case <-ctx.Done():
		case <-time.After(tick):
		}
	}
	if ctx.Err() != nil { // a process that is asked to stop may well exit 0
		return exit, context.Cause(ctx)
	}
	if j.hasExited() && j.ending.err != nil {
		return site.Exit{}, fmt.Errorf("starting %s: %w", j.command.Args[0], j.ending.err)
	}
	return exit, nil
}
