// Package cluster runs a worker's agents and checks on another machine. The
// coordinator starts kelix worker there through the owner's launcher, and the
// two talk over its stdin and stdout. They need no disk in common.
package cluster

import (
	"errors"
	"os"
	"time"

	"kelix/adapters/git"
	"kelix/adapters/internal/tempfile"
	"kelix/internal/shortage"
	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/site"
)

// protocol must change whenever a message changes its meaning, or gains a
// field that the other side must not ignore.
const protocol = 1

// Each side's first line starts with its word and its protocol, in every version.
const (
	coordinatorGreeting = "kelix-coordinator"
	workerGreeting      = "kelix-worker"
)

type kind string

// The coordinator's requests, and the worker's questions while it serves one,
// are each answered by a done. A chunk and an output are not answered.
const (
	done  kind = "done"
	chunk kind = "chunk" // of the file that comes with the next message

	askOpen     kind = "open"
	askCopies   kind = "copies"
	askPrepare  kind = "prepare"
	askConfine  kind = "prepare in a sandbox" // a worker that knows of none refuses this
	askRestore  kind = "restore"
	askPutPlan  kind = "put plan"
	askPlan     kind = "plan"
	askSnapshot kind = "snapshot"
	askAgent    kind = "agent"
	askRun      kind = "run"

	needObjects kind = "objects"
	needSetup   kind = "setup"
	mayContinue kind = "go on"
	output      kind = "output"
	errorOutput kind = "error output"
)

// message has the fields of all kinds; those that are not set take no room. It
// is sent as a gob, which keeps texts that are not UTF-8 and leaves out functions.
type message struct {
	Kind     kind
	Worktree string
	Data     []byte
	Failure  *failure

	Opening   openRequest
	State     site.WorktreeState
	Held      []string
	Dir, Tree string
	Warning   string // of the sandbox
	Plan      branch.Files

	Instructions map[string][]byte // the owner's local ones, for the job

	Job         site.Job
	Command     site.Command
	SplitErrors bool // the command's stderr has a writer of its own
	Progress    site.Progress
	Stop        bool // as Progress or Poll asks
	Cancel      bool
	Result      site.Result
	Exit        site.Exit

	file *os.File // travels in chunks
}

type openRequest struct {
	Origin  git.Origin
	Worker  int
	Silence time.Duration
}

// failure is an error on the wire. One that is no fault has no kind.
type failure struct {
	Fault   fault.Error
	OfSetup bool // it is the error that the coordinator's set-up returned
}

var errSetup = errors.New("the set-up failed")

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	if short := shortage.Of(err); short != nil {
		return &failure{Fault: *short}
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return &failure{Fault: *known}
	}
	return &failure{Fault: fault.Error{Cause: err.Error()}, OfSetup: errors.Is(err, errSetup)}
}

// err adds to the cause where it arose.
func (f *failure) err(where string) error {
	switch {
	case f == nil:
		return nil
	case f.OfSetup:
		return errSetup
	case f.Fault.Kind == 0:
		return errors.New(f.Fault.Cause + where)
	}
	placed := f.Fault
	placed.Cause += where
	return &placed
}

// tempFile returns a file that is gone once it is closed. The folder is one of
// kelix's own, as the temporary one may be too small for a repository.
func tempFile(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return tempfile.Unlinked(dir)
}
