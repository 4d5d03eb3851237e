package cluster

import (
	"context"
	"time"

	"kelix/adapters/agent"
	"kelix/adapters/worktree"
	"kelix/internal/testrunner"
	"kelix/loop/secret"
	"kelix/loop/site"
)

func init() { testrunner.RunWrapper() }

func (w *worker) runAgent(job site.Job, instructions map[string][]byte) (result site.Result, err error) {
	runner := agent.Agent{Shell: w.shellIn(job.Dir)}
	if err := runner.Find(job.Config); err != nil {
		return site.Result{}, err
	}
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	stdout := &scrubber{secrets: w.secrets, to: messageWriter{w.link, output}}
	job.Objects, job.Output = w.slot.cache.Objects(), stdout
	stopped := false
	job.Progress = func(progress site.Progress) bool {
		stop := w.mustStop(progress, cancel)
		stopped = stopped || stop
		return !stop
	}
	err = w.worktreeIn(job.Dir).WithInstructions(instructions, func() (err error) {
		result, err = runner.Run(ctx, job)
		return err
	})
	stdout.flush()
	if !stopped {
		w.awaitOwnSignal(ctx, result.Exit)
	}
	secret.ScrubAll(w.secrets, &result)
	return result, err
}

func (w *worker) run(command site.Command, splitErrors bool) (site.Exit, error) {
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	stdout := &scrubber{secrets: w.secrets, to: messageWriter{w.link, output}}
	stderr := &scrubber{secrets: w.secrets, to: messageWriter{w.link, errorOutput}}
	if command.Output = stdout; splitErrors {
		command.Errors = stderr
	}
	stopped := false
	command.Poll = func() bool {
		stopped = w.mustStop(site.Progress{}, cancel)
		return stopped
	}
	var home string
	if in := w.worktreeIn(command.Dir); in != nil {
		home = in.Home()
	}
	exit, err := testrunner.Run(ctx, w.shellIn(command.Dir), home, command)
	stdout.flush()
	stderr.flush()
	exit.Tests.Rewrite(w.secrets.Scrub)
	if !stopped {
		w.awaitOwnSignal(ctx, exit)
	}
	return exit, err
}

func (w *worker) shellIn(dir string) site.Shell {
	if in := w.worktreeIn(dir); in != nil {
		return in.Shell()
	}
	return w.slot.shell
}

func (w *worker) worktreeIn(dir string) *worktree.Worktree {
	for _, local := range w.worktrees {
		if local.Dir() == dir {
			return local.Worktree
		}
	}
	return nil
}

func (w *worker) mustStop(progress site.Progress, cancel context.CancelFunc) bool {
	secret.ScrubAll(w.secrets, &progress)
	answer, err := w.ask(message{Kind: mayContinue, Progress: progress})
	if err != nil || answer.Cancel {
		cancel()
	}
	return answer.Stop
}

// awaitOwnSignal holds back the news of a process that a signal ended. A
// scheduler that takes a node away signals all its processes, one by one, and
// that must read as a loss and not as a failure.
func (w *worker) awaitOwnSignal(ctx context.Context, exit site.Exit) {
	const shellsSignalBase, longest = 128, time.Second
	if exit.Expired == 0 && (exit.Signal != "" || exit.Code > shellsSignalBase) {
		select {
		case <-ctx.Done():
		case <-time.After(longest):
		}
	}
}
