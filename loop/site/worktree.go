package site

import (
	"context"
	"io"
	"time"

	"kelix/loop/branch"
	"kelix/loop/config"
)

// Worktree is a private copy of the repository.
type Worktree interface {
	Dir() string
	// Prepare puts the worktree in a state, from whatever state it was left in.
	// It calls setup if the state's set-up has not run for its lock files.
	Prepare(state WorktreeState, setup func() error) error
	// Warm gets ready in the background for a state near the tree; Wait waits for that.
	Warm(tree string)
	Wait()
	// Restore undoes changes to the prepared tree's files.
	Restore() error
	PutPlan(files branch.Files) error
	// Plan returns the plan's folder as an agent has left it.
	Plan() (branch.Files, error)
	// Snapshot returns the tree of all that is in the worktree, with the plan's
	// folder as it was prepared.
	Snapshot() (tree string, err error)
	// HasHooks reports whether the owner has any commit hooks.
	HasHooks() (bool, error)
	// RunHooks runs them for a commit of the prepared tree.
	RunHooks(ctx context.Context, message string, output io.Writer, timeout time.Duration) (Hooked, error)
}

// WorktreeState is what a worktree should hold.
type WorktreeState struct {
	Branch string
	Head   string
	Tree   string
	Copy   []string
	Setup  []string
	// Sandbox is for all that runs there, until it is prepared again.
	Sandbox config.Sandbox
}

// Hooked is what the owner's commit hooks made of a commit.
type Hooked struct {
	Tree      string // after a refusal by pre-commit, with all its edits to tracked files
	Message   string
	RefusedBy string // the hook that failed, if one did
	Exit      Exit
}

// PreCommit is the hook that judges the work; the others judge the message.
const PreCommit = "pre-commit"
