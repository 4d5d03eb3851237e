// Package loop runs a plan: it picks a task, has a fresh agent attempt it,
// checks the candidate and lands it, and closes phases through their gates.
// It also holds the operations by which the owner reads and steers a project.
//
// It keeps nothing in memory that the next run would miss, and reaches the
// world only through the interfaces that it declares, most of them in this file.
package loop

import (
	"context"
	"io"
	"time"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/guard"
	"kelix/loop/ledger"
	"kelix/loop/remote"
)

// Repository is the owner's git repository.
type Repository interface {
	branch.Repository
	Changes(from, to string) ([]guard.Change, error)
	// Replay returns the tree of onto with the changes made. It is "" if they
	// conflict with it.
	Replay(changes ledger.Changes, onto string) (tree string, err error)
	// File returns a file's text, if the tree has it.
	File(treeish, path string) (text string, found bool, err error)
	Tracks(treeish, path string) (bool, error)
	// Untracked reports whether the checkout has a file that is neither
	// committed nor ignored.
	Untracked(path string) (bool, error)
	Has(hash string) bool
	Shallow() bool
	// Mentions reports whether any file of a tree holds a text.
	Mentions(treeish, text string) (bool, error)
	// Mentioning lists the files of a tree that hold any of the words.
	Mentioning(treeish string, words []string) ([]string, error)
	// Diff returns as a patch one commit's change, or that between two trees.
	Diff(treeishes ...string) (string, error)
	// Overlay returns a tree with some paths as another has them.
	Overlay(treeish, other string, paths []string) (tree string, err error)
	// Tagged returns the commit of a tag, or "".
	Tagged(name string) (string, error)
	Tag(name, commit, message string) error
	// Authored returns when each commit of a history was made, from a time on.
	Authored(tip string, since time.Time) (map[string]time.Time, error)
	Objects() string
	// Link returns the way to a remote, on which each exchange ends at the timeout.
	Link(name string, timeout time.Duration) (remote.Link, error)
	// PruneAttempts drops the failed attempts from before a time, and the oldest above a size.
	PruneAttempts(before time.Time, bytes int64) error
	// Tidy lets git pack the repository if it is due.
	Tidy()
}

// Checkout is the owner's working copy.
type Checkout interface {
	branch.Folder
	// File returns the text of a file, by its path from the root.
	File(path string) (text string, found bool, err error)
	// ReplaceFile is Replace for a path from the root.
	ReplaceFile(path, old, text string) error
	Stopped() bool
	SetStopped(stopped bool) error
}

// Store keeps what is local to the clone.
type Store interface {
	// LockRun returns nil if another run holds the lock.
	LockRun() (unlock func(), err error)
	Running() bool
	// LockPlan keeps other kelix processes from writing the plan or the branch.
	LockPlan() (unlock func(), err error)
	Ledger(branch string) (ledger.Ledger, error)
	UpdateLedger(branch string, update func(*ledger.Ledger)) error
	// Clone returns what this clone is known by. The caller holds the plan lock.
	Clone() (remote.Clone, error)
	Account() (ledger.Account, error)
	UpdateAccount(update func(*ledger.Account)) error
	Transcript(subject, step string) Transcript
	// ReadTranscript returns "" for one that has been pruned.
	ReadTranscript(path string) string
	// ReadJournal visits a branch's events, oldest first.
	ReadJournal(branch string, visit func(time.Time, event.Event)) error
	// Prune removes the transcripts from before a time, and the oldest above a size.
	Prune(before time.Time, bytes int64)
	LastPruned() time.Time
}

// Transcript takes output of any size, and keeps its start and its end.
type Transcript interface {
	io.Writer
	Path() string
	// Finish returns an excerpt, and the file's path if there was any output.
	Finish() (excerpt, path string)
}

// Shell runs the owner's commands, and ends all that they leave running.
type Shell interface {
	// Recover ends what a dead run left behind, and returns how many processes
	// that was. Until release is called, it keeps a record for the next run.
	Recover() (ended int, release func(), err error)
	// Leftovers counts those processes, and ends none.
	Leftovers() int
	Run(ctx context.Context, command Command) (Exit, error)
}

// Command is one process to run, with no terminal.
type Command struct {
	Args    []string
	Dir     string
	Env     []string // added to kelix's own
	Stdin   string   // a file's path, or "" for none
	Output  io.Writer
	Errors  io.Writer // nil sends stderr to Output
	Timeout time.Duration
	Silence time.Duration // with no output and no use of the CPU; 0 for no limit
	// Poll is called a few times a second, and ends the process by returning true.
	Poll func() bool
}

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
}

// Hooked is what the owner's commit hooks made of a commit.
type Hooked struct {
	Tree      string
	Message   string
	RefusedBy string // the hook that failed, if one did
	Exit      Exit
}

// PreCommit is the hook that judges the work; the others judge the message.
const PreCommit = "pre-commit"
