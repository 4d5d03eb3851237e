package site

import (
	"context"
	"io"
	"time"

	"kelix/internal/testresult"
	"kelix/loop/event"
)

// Shell runs commands, and ends all that they leave running. A site runs all of the
// project's code through one, so whatever wraps that covers agents, set-up, checks and hooks.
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
	// Step says which of the project's code it runs: an agent, a set-up, a check, or the hooks of a commit.
	Step     event.Step
	Args     []string
	Dir      string
	Env      []string // added to kelix's own
	Defaults []string // likewise, where that lacks them
	Unset    []string // the names of those of kelix's own that it does not get
	Stdin    string   // a file's path, or "" for none
	Output   io.Writer
	Errors   io.Writer // nil sends stderr to Output
	Timeout  time.Duration
	Silence  time.Duration // with no output and no use of the CPU; 0 for no limit
	// Poll is called a few times a second, and ends the process by returning true.
	Poll func() bool
	// Tests asks a site for the result of each test that the command runs.
	Tests *testresult.Request
}

// PathHint is the fix for a program that cannot be found.
const PathHint = "install the program that is missing, or put it on the PATH that kelix runs with; cron's is short"

// SandboxProbe is the step at which a sandbox runs no command, but prints what can be reached from inside, a finding to a line.
const SandboxProbe event.Step = "probe"

// ProbeWarning starts a finding that is worth a look.
const ProbeWarning = "! "
