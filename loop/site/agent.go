package site

import (
	"context"
	"io"
	"time"

	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/planning"
)

// WorkerVariable gives agents and checks their worker's number, from 1.
const WorkerVariable = "KELIX_WORKER"

// Agent knows the agent programs. A Site runs them.
type Agent interface {
	// Lint returns what is wrong with an agent's settings, if anything.
	Lint(c config.Config, agent config.Agent) *planning.Problem
	Describe(agent config.Agent) Description
	// Find returns a fault if the agent's program is not installed.
	Find(agent config.Agent) error
	// Version is "" for an agent that cannot be asked.
	Version(ctx context.Context, agent config.Agent, objects string) (string, error)
}

// Description is what is known of an agent without running it.
type Description struct {
	Programs []string // that it looks up on PATH
	Keys     []string // the variables that may hold its credentials
	Prices   bool     // it reports what a run costs
}

// Job is one run of an agent.
type Job struct {
	Config  config.Agent
	Role    config.Role
	Task    string
	Phase   string
	Attempt int
	Worker  int
	Prompt  string
	Dir     string
	Objects string  // the owner's folder that the worktree borrows from
	MaxUSD  float64 // 0 for no cap
	Output  io.Writer
	// Progress is called from the caller's goroutine, last when the agent has ended.
	// It returns false to have the agent stopped.
	Progress func(Progress) (goOn bool)
}

// Progress is what a running agent has shown since it was last asked.
type Progress struct {
	Usage   ledger.Usage // since it started
	Context int          // tokens in its conversation, or 0 if it does not say
	Tools   []string
	Said    string // the last line of an agent with no stream
}

// AgentEnding sorts the ways that an agent ends by what follows.
type AgentEnding string

// The endings of an agent.
const (
	Done       AgentEnding = "done"        // its work is checked
	Failed     AgentEnding = "failed"      // it costs an attempt
	Limited    AgentEnding = "limited"     // it may work again later
	Refused    AgentEnding = "refused"     // it will not work until the owner acts
	OverBudget AgentEnding = "over_budget" // it was stopped at a cap
)

// Result is how an agent ended, and what it said of its work.
type Result struct {
	Exit      Exit
	Ending    AgentEnding
	Reason    string    // completes "the agent ...", unless it is done
	Fix       string    // for one that was refused
	Until     time.Time // for one that is limited, if it said
	PriceLost bool      // it would have given its price at the end
	Streamed  bool      // its output was a stream of events
	Text      string    // its last words there

	Written
}
