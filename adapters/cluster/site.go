package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"kelix/adapters/git"
	"kelix/adapters/proc"
	"kelix/loop/site"
)

// Options say how to reach a worker.
type Options struct {
	Launcher   string // shell text, to which " kelix worker" is added unless it ends so
	Worker     int
	Location   git.Location
	Supervisor *proc.Supervisor // the run's own, whose record then covers the launcher

	silence time.Duration // after which each side gives the other up
}

type node struct {
	Options
	ctx     context.Context
	repo    *git.Repo
	current *connection // nil until the first worktree is prepared
	dirs    map[string]string
	warning string // of the sandbox
}

// Open returns the site behind a launcher, which starts when a worktree is
// first prepared. The context interrupts the calls that take none.
func Open(ctx context.Context, options Options) site.Site {
	repo := git.Open(options.Location, options.Supervisor.Uninterruptible())
	return &node{Options: options, ctx: ctx, repo: repo, dirs: map[string]string{}}
}

func (s *node) Worktree(name string) site.Worktree { return remoteWorktree{s, name} }

func (s *node) Close() {
	if s.current != nil {
		s.current.close()
		s.current = nil
	}
}

// ensureConnected returns a live connection, to work on a commit.
func (s *node) ensureConnected(commit string) (c *connection, err error) {
	if s.ctx.Err() != nil {
		return nil, context.Cause(s.ctx)
	}
	if s.current == nil || s.current.ctx.Err() != nil {
		s.Close()
		s.current, err = s.connect(commit)
	}
	return s.current, err
}

// connectionFor returns the connection on which the worktree in a folder was prepared.
func (s *node) connectionFor(dir string) (*connection, error) {
	if c := s.current; c != nil {
		if c.ctx.Err() != nil {
			return nil, c.lostError()
		}
		for _, worktree := range c.prepared {
			if worktree.dir == dir {
				return c, nil
			}
		}
	}
	return nil, &site.LostError{Cause: fmt.Sprintf("the worker behind `%s` no longer has the worktree", s.Launcher)}
}

func (s *node) RunAgent(ctx context.Context, job site.Job) (site.Result, error) {
	instructions, err := s.repo.LocalInstructions()
	if err != nil {
		return site.Result{}, err
	}
	request := message{Kind: askAgent, Job: job, Instructions: instructions}
	request.Job.Output = nil
	reply, err := s.runRemotely(ctx, job.Dir, request, job.Output, nil, func(progress site.Progress) bool {
		return job.Progress != nil && !job.Progress(progress)
	})
	return reply.Result, err
}

func (s *node) Run(ctx context.Context, command site.Command) (site.Exit, error) {
	request := message{Kind: askRun, Command: command, SplitErrors: command.Errors != nil}
	request.Command.Output, request.Command.Errors = nil, nil
	reply, err := s.runRemotely(ctx, command.Dir, request, command.Output, command.Errors, func(site.Progress) bool {
		return command.Poll != nil && command.Poll()
	})
	return reply.Exit, err
}

// runRemotely has the worker run a process, which it asks a few times a second
// whether to stop.
func (s *node) runRemotely(ctx context.Context, dir string, request message, stdout, stderr io.Writer, stop func(site.Progress) bool) (message, error) {
	if ctx.Err() != nil {
		return message{}, context.Cause(ctx)
	}
	c, err := s.connectionFor(dir)
	if err != nil {
		return message{}, err
	}
	sinks := map[kind]io.Writer{output: stdout, errorOutput: stderr}
	reply, err := c.call(ctx, request, func(m message) bool {
		sink, isOutput := sinks[m.Kind]
		if sink != nil {
			_, _ = sink.Write(m.Data) // a full disk must not stall the process
		}
		if m.Kind == mayContinue {
			c.answer(message{Stop: stop(m.Progress), Cancel: ctx.Err() != nil})
		}
		return isOutput || m.Kind == mayContinue
	})
	return reply, cmp.Or(context.Cause(ctx), err)
}
