// Package local runs a worker's agents and checks on this machine.
package local

import (
	"context"
	"fmt"

	"kelix/adapters/agent"
	"kelix/adapters/git"
	"kelix/adapters/worktree"
	"kelix/loop/site"
)

// Site is one worker's worktrees.
type Site struct {
	repo      *git.Repo
	shell     site.Shell
	worker    int
	worktrees map[string]*worktree.Worktree
}

// New returns a worker's site. The repository's handle must be its own.
func New(repo *git.Repo, shell site.Shell, worker int) *Site {
	return &Site{repo: repo, shell: shell, worker: worker, worktrees: map[string]*worktree.Worktree{}}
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
func (s *Site) RunAgent(ctx context.Context, job site.Job) (site.Result, error) {
	return agent.Agent{Shell: s.shell}.Run(ctx, job)
}

// Run runs one of the owner's commands.
func (s *Site) Run(ctx context.Context, command site.Command) (site.Exit, error) {
	return s.shell.Run(ctx, command)
}

// Close waits for what the worktrees do in the background.
func (s *Site) Close() {
	for _, w := range s.worktrees {
		w.Wait()
	}
}
