package project

import (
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

// Machine is what a run needs of the computer.
type Machine interface {
	// Git returns git's version, and a fault if it is too old.
	Git() (string, error)
	// Space says how much is free where kelix writes, and is a fault if that is little.
	Space() (string, error)
	// Room is a fault if a place where a run writes is full or read-only.
	Room() error
	Leftovers() []Leftover
	// Outdated describes the running servers that an upgrade has passed by.
	Outdated() []string
}

// Leftover is something that a dead process left on the disk.
type Leftover struct {
	What  string
	Clear func() error
}
