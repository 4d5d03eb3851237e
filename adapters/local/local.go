// Package local runs a worker's agents and checks on this machine.
package local

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"kelix/adapters/agent"
	"kelix/adapters/git"
	"kelix/adapters/worktree"
	"kelix/internal/testrunner"
	"kelix/loop/site"
)

func init() { testrunner.RunWrapper() }

// Site is one worker's worktrees.
type Site struct {
	repo      *git.Repo
	shell     site.Shell
	worker    int
	worktrees map[string]*worktree.Worktree
	editable  func() []string
}

// New returns a worker's site. The repository's handle must be its own. The shell
// runs all of the project's code there.
func New(repo *git.Repo, shell site.Shell, worker int) *Site {
	return &Site{repo: repo, shell: shell, worker: worker, worktrees: map[string]*worktree.Worktree{}, editable: sync.OnceValue(func() []string { return editableInstalls(repo.Root) })}
}

// Worktree returns the worker's worktree of a name.
func (s *Site) Worktree(name string) site.Worktree {
	if s.worker > 1 {
		name = fmt.Sprintf("%s-%d", name, s.worker)
	}
	if s.worktrees[name] == nil {
		s.worktrees[name] = worktree.New(s.repo, s.shell, name)
	}
	return s.worktrees[name]
}

// RunAgent runs one fresh agent process to its end.
func (s *Site) RunAgent(ctx context.Context, job site.Job) (result site.Result, err error) {
	instructions, err := s.repo.LocalInstructions()
	if err != nil {
		return site.Result{}, err
	}
	err = s.worktreeIn(job.Dir).WithInstructions(instructions, func() (err error) {
		result, err = agent.Agent{Shell: s.shellIn(job.Dir)}.Run(ctx, job)
		return err
	})
	return result, cmp.Or(s.lost(job.Dir), err)
}

// Run runs one of the owner's commands.
func (s *Site) Run(ctx context.Context, command site.Command) (site.Exit, error) {
	var home string
	if w := s.worktreeIn(command.Dir); w != nil {
		top := strings.TrimSuffix(w.Dir(), strings.TrimSuffix("/"+s.repo.Prefix, "/"))
		installed := slices.Concat(s.editable(), namedInstalls(command.Args[len(command.Args)-1], command.Dir))
		home, command.Env = w.Home(), slices.Concat(command.Env, searchPaths(s.repo.Top, top, installed))
	}
	exit, err := testrunner.Run(ctx, s.shellIn(command.Dir), home, command)
	return exit, cmp.Or(s.lost(command.Dir), err)
}

// lost is an error if the worktree was deleted under a process, whose outcome
// then says nothing of the work.
func (s *Site) lost(dir string) error {
	if w := s.worktreeIn(dir); w != nil {
		return w.Lost()
	}
	return nil
}

func (s *Site) shellIn(dir string) site.Shell {
	if w := s.worktreeIn(dir); w != nil {
		return w.Shell()
	}
	return s.shell
}

func (s *Site) worktreeIn(dir string) *worktree.Worktree {
	for _, w := range s.worktrees {
		if w.Dir() == dir {
			return w
		}
	}
	return nil
}

// Close waits for what the worktrees do in the background.
func (s *Site) Close() {
	for _, w := range s.worktrees {
		w.Wait()
	}
}
