// Package git is the owner's repository. It reads refs and objects in-process
// where it can, and writes trees and unsigned commits so too. Every other write
// goes through the git program, which honours the owner's filters and signing.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/object"

	"kelix/adapters/proc"
	"kelix/internal/shortage"
	"kelix/loop/branch"
	"kelix/loop/fault"
)

// Repo is an open repository, for use by one goroutine.
type Repo struct {
	Location
	writerEnv  string
	objects    *objects
	settings   map[string]string
	plans      map[string]branch.Files
	submodules map[string]*Repo
	answers    *answers
	lastDraft  *object.Commit // the latest commit that git made unsigned
	waiting    context.Context
	watch      *watch
	givenUpOn  map[int]bool // the owner's processes that have outlasted a wait
}

// Open returns the repository. Commands that write to it get the environment
// entry that makes a later run wait for them.
func Open(location Location, writerEnv string) *Repo {
	return &Repo{
		Location: location, writerEnv: writerEnv, objects: openObjects(location), plans: map[string]branch.Files{}, submodules: map[string]*Repo{}, givenUpOn: map[int]bool{},
		answers: &answers{byCommand: map[string]string{}},
	}
}

// Shallow reports whether history is missing.
func (r *Repo) Shallow() bool { return r.shallow }

// call is one run of git.
type call struct {
	args    []string
	dir     string // by default the checkout
	env     []string
	config  []string
	stdin   string
	writes  bool // it changes an index, a ref or a working tree
	plain   bool // it asks about the owner's config, which baseConfig would hide
	timeout time.Duration
}

// exitError is git's refusal.
type exitError struct {
	command string
	proc.Output
}

func (e *exitError) Error() string {
	return fmt.Sprintf("git %s: %s", e.command, cmp.Or(strings.TrimSpace(e.Stderr), fmt.Sprint("exited with status ", e.Code)))
}

// failureOf returns the error for a git that has failed. What the machine lacks
// is no refusal, or callers would take it for git's answer.
func failureOf(command string, out proc.Output) error {
	exit := &exitError{command, out}
	said := userinfo().ReplaceAllString(exit.Error(), "://")
	switch short := shortage.OfGit(out.Stderr); {
	case short != nil:
		return short.With(said)
	case out.Signal == "SIGKILL":
		return shortage.OfKilled().With(said)
	case lacksFilter(out.Stderr):
		return fault.New(fault.Setup, "git cannot run a filter that this repository uses, such as Git LFS",
			"install its program, or put it on the PATH that kelix runs with; cron's is short").With(out.Stderr)
	}
	return exit
}

func exitedWith(err error, code int) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && exit.Code == code
}

// Hooks are run by the worktree adapter, for task commits only.
var baseConfig = []string{
	"core.hooksPath=/dev/null", "core.quotePath=false", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false",
	"core.safecrlf=false", // agents and the runner write LF, whatever a checkout would have
}

func (r *Repo) tool(c call) proc.Tool {
	tool := proc.Tool{
		Args: []string{"git"}, Dir: r.Top, Stdin: c.stdin, Timeout: c.timeout,
		Env: append([]string{"LANGUAGE=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}, c.env...),
	}
	if !c.plain {
		for _, setting := range slices.Concat(baseConfig, c.config) {
			tool.Args = append(tool.Args, "-c", setting)
		}
	}
	tool.Args = append(tool.Args, c.args...)
	if c.dir != "" {
		tool.Dir = c.dir
	}
	if c.writes {
		tool.Env = append(tool.Env, r.writerEnv)
	}
	return tool
}

func (r *Repo) run(c call) (string, error) {
	out, err := proc.Capture(r.tool(c))
	if err == nil && out.Code != 0 {
		err = failureOf(c.args[0], out)
	}
	return out.Stdout, err
}

// line runs git for one line of output.
func (r *Repo) line(c call) (string, error) {
	out, err := r.run(c)
	return strings.TrimSuffix(out, "\n"), err
}

// lookup runs a query for which git exits 1 if there is no answer.
func (r *Repo) lookup(args ...string) (string, error) {
	out, err := r.line(call{args: args})
	if exitedWith(err, 1) {
		return "", nil
	}
	return out, err
}

func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
