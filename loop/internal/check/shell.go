package check

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"kelix/internal/testresult"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/internal/runlog"
	"kelix/loop/ledger"
	"kelix/loop/site"
)

const longestCommand = 200

// Shell runs the owner's commands in the worktrees of one site.
type Shell struct {
	Site interface {
		Run(ctx context.Context, command site.Command) (site.Exit, error)
	}
	Machine interface{ Room() error }
	Log     runlog.Log
	Worker  int
	Branch  string
	Scope   Scope
}

var errSetupFailed = errors.New("the set-up failed")

// Prepare puts a tree into a worktree and runs the set-up there, if that is due. It
// returns the command that failed, if one did. The subject names the transcripts.
func (s Shell) Prepare(ctx context.Context, worktree site.Worktree, c config.Config, subject string, at ledger.Changes) (failed *Command, err error) {
	s.Log.Report(event.StepStarted{Step: event.Prepare})
	state := site.WorktreeState{Branch: s.Branch, Head: at.Base, Tree: at.Tree, Copy: c.Git.Copy, Setup: c.Verify.Setup, Sandbox: c.Sandbox}
	err = worktree.Prepare(state, func() error {
		for _, text := range c.Verify.Setup {
			if ran, err := s.run(ctx, worktree.Dir(), c, subject, event.Setup, text, nil); err != nil {
				return err
			} else if !ran.Exit.OK() {
				failed = ran
				return errSetupFailed
			}
		}
		return nil
	})
	if box, ok := worktree.(interface{ SandboxWarning() string }); ok {
		if warning := box.SandboxWarning(); warning != "" {
			s.Log.Report(event.Notice{Text: warning})
		}
	}
	if errors.Is(err, errSetupFailed) {
		return failed, nil
	}
	return nil, err
}

func (s Shell) run(ctx context.Context, dir string, c config.Config, subject string, step event.Step, text string, tests *testresult.Request) (ran *Command, err error) {
	ran = &Command{Step: step, Text: text}
	transcript := s.Log.StartStep(subject, step, text)
	command := site.Command{
		Step: step, Args: []string{"/bin/sh", "-c", text}, Dir: dir, Output: transcript, Timeout: c.Verify.Timeout, Tests: tests,
		Env: []string{site.WorkerVariable + "=" + strconv.Itoa(s.Worker)},
	}
	if step == event.Check { // without CI, many test runners watch for changes for ever
		command.Env, command.Defaults = append(command.Env, s.Scope.variables()...), []string{"CI=1"}
	}
	ran.Exit, err = s.Site.Run(ctx, command)
	if ran.Output, ran.Transcript = transcript.Finish(); err != nil {
		return nil, err
	}
	ran.Exit.Tests.Rewrite(s.Log.Secrets.Scrub)
	shown := s.Log.Line(text, longestCommand)
	s.Log.Report(event.CommandEnded{Subject: subject, Step: step, Command: shown, Passed: ran.Passed(), Transcript: ran.Transcript})
	if ran.Exit.OK() {
		if !ran.Passed() {
			ran.Reason = fmt.Sprintf("the %s `%s` selects tests by name, but found none or skipped them all", step, shown)
		}
		return ran, nil
	}
	ran.Reason = fmt.Sprintf("the %s `%s` %s", step, shown, ran.Exit)
	return ran, s.Machine.Room()
}
