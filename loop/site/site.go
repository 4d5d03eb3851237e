// Package site declares what the loop needs of a place where work runs: worktrees,
// an agent, and a shell for the owner's commands.
package site

import (
	"context"
)

// Site is where one worker's agents and checks run. One goroutine uses it at a time.
type Site interface {
	Worktree(name string) Worktree // "agent", "check", "review" or "mutants"
	RunAgent(ctx context.Context, job Job) (Result, error)
	Run(ctx context.Context, command Command) (Exit, error)
	Close()
}

// LostError means that a site cannot be reached, or has gone away. The next call may reach it anew.
type LostError struct{ Cause, Output string }

func (e *LostError) Error() string { return e.Cause }

// UnfitError is a Snapshot's refusal of work that no commit could hold.
type UnfitError struct{ Reason string }

func (e *UnfitError) Error() string { return e.Reason }
