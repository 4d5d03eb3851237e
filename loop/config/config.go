// Package config reads kelix.toml.
package config

import (
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"kelix/planning"
)

// Files are the places where the config may be, from the project's root. The
// first that exists counts.
var Files = []string{planning.Path("kelix.toml"), "kelix.toml"}

// Format is the newest that this kelix knows of the plan, the receipts and its refs.
const Format = 1

// Config is the owner's settings, with defaults for the rest.
type Config struct {
	File     string // where it was read from
	Source   string
	Format   int // 0 if it names none
	Profile  string
	Agent    Agent // as [agent] has it; For gives what a role runs
	Loop     Loop
	Verify   Verify
	Proof    Proof
	Review   Review
	Git      Git
	Forge    Forge
	Sandbox  Sandbox
	Budget   Budget
	Log      Log
	Autonomy Autonomy
	Notify   Notify
	// Launchers start workers on other machines.
	Launchers []string

	Problems []planning.Problem

	meta      toml.MetaData
	overrides map[scope]override
	profiles  []string
	prices    map[string]*Price

	taskModels     []string
	executorChoice string
}

// Agent is the [agent] table.
type Agent struct {
	Adapter  string
	Command  string
	Timeout  time.Duration
	Silence  time.Duration // 0 for no limit
	Model    string
	Args     []string
	Wrap     []string
	Fallback []string
	Escalate []string // models or profiles for the executor's later attempts
	// ModelFrom names where the model was chosen, if not by the key model.
	ModelFrom string
	Price     *Price // nil if [prices] has none for it

	tables     map[string]string // where each field was overridden
	prices     map[string]*Price // for its fallbacks
	isFallback bool
}

// Budget is the [budget] table. A cap of 0 is none.
type Budget struct {
	TaskUSD, RunUSD, DayUSD float64
	DayTokens, DayCalls     int
}

// Autonomy is the [autonomy] table.
type Autonomy struct {
	Level string
	Plan  bool // the loop may call the planner
}

// MostWorkers is far above what one repository can land for.
const MostWorkers = 256

// High is the level at which the tasks that kelix proposes run without approval.
const High = "high"

// Log is the [log] table: how much is kept of transcripts, and of failed attempts.
type Log struct {
	KeepDays int
	MaxMB    int
}

// Loop is the [loop] table.
type Loop struct {
	Workers          int
	MaxIterations    int
	BreakerThreshold int
}

// Verify is the [verify] table.
type Verify struct {
	Commands []string
	Paths    map[string][]string // by command: the globs that a change must touch for that to run
	AtGate   []string            // further commands, which run only at a gate
	Setup    []string
	Timeout  time.Duration
	Protect  []string
	Tests    []string
	Jobs     int // 0 for as many as there are workers
	TDD      bool
}

// Proof is the [proof] table.
type Proof struct {
	Level      ProofLevel
	Acceptance bool
	Results    []string
	Mutation   time.Duration // the most that it may add to one task
}

// ProofLevel says what is made of a change's proof.
type ProofLevel string

// The levels of proof.
const (
	ProofOff     ProofLevel = "off"
	ProofReport  ProofLevel = "report"
	ProofRequire ProofLevel = "require"
)

// IsOn reports whether changes are measured.
func (p Proof) IsOn() bool { return p.Level == ProofReport || p.IsRequired() }

// IsRequired reports whether what is measured is also enforced.
func (p Proof) IsRequired() bool { return p.Level == ProofRequire }

// IsSet reports whether the file itself has a key, given as its table and its name.
func (c Config) IsSet(key ...string) bool { return c.meta.IsDefined(key...) }

// Review is the [review] table.
type Review struct {
	Level     planning.Level
	Sensitive []string
}

// Git is the [git] table.
type Git struct {
	Base    string
	Branch  string
	Subject string
	Copy    []string
	Remote  string // "" if the branch is this clone's alone
	Lease   time.Duration

	isolation string
}

func defaults() Config {
	return Config{
		Agent:    Agent{Adapter: "cmd", Timeout: 30 * time.Minute, Silence: 5 * time.Minute, tables: map[string]string{}},
		Proof:    Proof{Level: ProofOff, Mutation: 5 * time.Minute},
		Review:   Review{Level: planning.L0},
		Autonomy: Autonomy{Level: "normal", Plan: true},
		Notify:   Notify{},
		Log:      Log{KeepDays: 30, MaxMB: 200},
		Loop:     Loop{Workers: 1, MaxIterations: 25, BreakerThreshold: 3},
		Verify:   Verify{Timeout: 10 * time.Minute},
		Forge:    Forge{Requests: requestPerTask},
		Sandbox:  Sandbox{Mode: SandboxOff, Network: networkOpen},
		Git:      Git{Subject: "{id}: {title}", Lease: 10 * time.Minute},
	}
}

// SubjectOf returns the subject of a task's commit.
func (g Git) SubjectOf(task planning.Task) string {
	return strings.NewReplacer("{id}", task.ID, "{title}", task.Title).Replace(g.Subject)
}

// Problem places a problem at a key, as in "agent.command".
func (c Config) Problem(key, cause, hint string) planning.Problem {
	return planning.Problem{File: c.File, Line: lineOf(c.Source, key), Cause: cause, Hint: hint}
}
