// Package sandbox confines the project's code. One policy says what a command may read and
// write, and bubblewrap, Landlock or sandbox-exec enforces it.
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/site"
)

// Place is a worktree, and what lies around it.
type Place struct {
	Worktree string
	Temp     string // it is emptied after each command
	Project  string // holds the home folder that all of the project's commands get, and its agents' state
	Wrappers string // holds those of the test runners, which start kelix
	Checkout string
	Private  []string // the owner's, even inside a folder that may be read
	Samples  []string // files in those, for the probe to try
	Borrowed []string // what every command has to read
	// Hooks returns what the commit hooks have to read.
	Hooks func() []string
	// Has reports whether any folder of the project has a file of this name.
	Has func(name string) bool
	// Tidy is called when a command and all that it started have ended.
	Tidy func() error
}

func (p Place) home() string { return filepath.Join(p.Project, "home") }

// Shell runs each command in the sandbox, through another shell.
type Shell struct {
	site.Shell
	mechanism mechanism
	settings  config.Sandbox
	place     Place
	host      host
	policy    policy   // what all commands have in common
	secrets   []string // the variables that checks and hooks do not get
	agent     Agent
}

// Open makes the folders of a worktree's sandbox. It is for a machine where Find has found one.
func Open(inner site.Shell, settings config.Sandbox, place Place) (*Shell, error) {
	s := &Shell{Shell: inner, mechanism: choose(settings.IsOffline()).mechanism, settings: settings, place: place, host: thisHost()}
	if err := cmp.Or(os.MkdirAll(place.home(), 0o700), os.MkdirAll(place.Temp, 0o700)); err != nil {
		return nil, err
	}
	withholdDescriptors()
	for _, name := range settings.Write {
		_ = os.MkdirAll(s.host.expand(name), 0o777) // it may be a file, and the probe names one that is missing
	}
	s.policy, s.secrets = newPolicy(s.host, settings, place), secretVariables(s.host, settings)
	return s, fillHome(s.host, place, s.policy.homeLinks)
}

// Run runs a command in the sandbox. If it fails as though for that reason, its exit says which setting would help.
func (s *Shell) Run(ctx context.Context, command site.Command) (site.Exit, error) {
	if command.Step == site.SandboxProbe {
		return s.probe(ctx, command)
	}
	wrap, rest := splitWrap(command.Args, s.agent.WrapLength)
	command.Args = rest
	program, err := findProgram(command)
	if err != nil {
		return site.Exit{}, err
	}
	if err := s.agent.bringIn(s.host, s.place, s.policy.homeLinks); err != nil {
		return site.Exit{}, fmt.Errorf("copying the state of %s into the sandbox: %w", s.agent.Name, err)
	}
	p, poll := s.policyFor(command, program), command.Poll
	command.Poll = func() bool {
		_ = s.agent.syncLogins(s.host, s.place) // the last call reports what lasts
		return poll != nil && poll()
	}
	var printed tail
	command.Args = slices.Concat([]string{program}, command.Args[1:])
	command.Output = io.MultiWriter(&printed, cmp.Or(command.Output, io.Discard))
	if command.Errors != nil {
		command.Errors = io.MultiWriter(&printed, command.Errors)
	}
	exit, err := s.runUnder(ctx, p, wrap, command)
	if !exit.OK() || command.Step == event.Agent { // an agent that could not do its work may still exit well
		exit.Denied, exit.IsPathDenied = explain(p, s.place.home(), s.withheld(command.Step), printed.String())
	}
	return exit, cmp.Or(err, s.agent.syncLogins(s.host, s.place), s.place.Tidy())
}

func (s *Shell) policyFor(command site.Command, program string) policy {
	p := s.policy.clone()
	// Most commands are not watched, and each path takes time.
	if slices.ContainsFunc(command.Env, func(entry string) bool { return strings.Contains(entry, s.place.Wrappers) }) {
		p.allow(s.place.Wrappers, readable)
		p.allow(s.host.kelix, readable)
	} else if command.Step == event.Agent {
		p.allow(s.host.kelix, readable)
	}
	p.isOffline = command.Step == event.Check && s.settings.IsOffline() && choose(true).cutsNetwork
	if command.Step == event.Commit {
		for _, hook := range s.place.Hooks() {
			p.allowProgram(hook)
			p.allow(hook, readable)
		}
	}
	s.agent.allowState(p, s.place)
	p.allowProgram(program)
	return p
}

func (s *Shell) runUnder(ctx context.Context, p policy, wrap [][]string, command site.Command) (site.Exit, error) {
	command.Unset = slices.Concat(command.Unset, ownersVariables(), s.withheld(command.Step))
	command.Env = slices.Concat(command.Env, variables(s.host, command.Env, s.place.home(), s.temp()), []string{"PWD=" + command.Dir})
	if len(wrap) > 0 {
		return s.runInsideWrap(ctx, p, wrap, command)
	}
	return s.mechanism.run(ctx, s.Shell, p, command)
}

// withheld returns the secrets that a step does not get. An agent needs its key, and a set-up may need a registry's.
func (s *Shell) withheld(step event.Step) []string {
	if step == event.Agent || step == event.Setup {
		return nil
	}
	return s.secrets
}

func (s *Shell) temp() string {
	if own := s.mechanism.ownTemp; own != "" && s.policy.accessTo(own) == hidden {
		return own
	}
	return s.place.Temp
}

// findProgram fails as starting the command would without a sandbox.
func findProgram(command site.Command) (string, error) {
	program := command.Args[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(command.Dir, program)
	}
	return exec.LookPath(program)
}
