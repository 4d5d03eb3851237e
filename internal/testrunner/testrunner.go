// Package testrunner learns the name and the outcome of each test that a command runs, with no
// change to the project. It reaches a runner behind make or a script through the environment:
// by variables that the runner reads, or by a wrapper that comes before it on PATH.
package testrunner

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"kelix/internal/testresult"
	"kelix/loop/shell"
	"kelix/loop/site"
)

// runner is one program that runs tests. Each has a file of its own.
type runner interface {
	// name is what people call it.
	name() string
	// isUsedBy reports whether calls that start in the project look as if they run it.
	isUsedBy(project fs.FS, calls []shell.Call) bool
	// maySelect reports whether a command looks as if it asks it for tests by name. In doubt it does.
	maySelect(behind *commandSources) bool
	// attach arranges that it writes its results into the session's folder, if the command starts it.
	attach(s *session)
	// read returns an empty report if the command did not.
	read(s *session) testresult.Report
}

// runners is filled by each runner's file.
var runners []runner

func register(r runner) { runners = append(runners, r) }

// A watched command reads in the first of these, which is in a worktree's home, and writes in the second, from the worktree's top.
const (
	SupportFolder = "runners"
	ResultsFolder = ".git/kelix-tests"
)

// Shell runs commands.
type Shell interface {
	Run(ctx context.Context, command site.Command) (site.Exit, error)
}

// Run runs a command in a worktree, and adds to its exit the results that it asks for.
// The home is a folder of kelix's own beside that worktree, or "" if the command runs in none.
func Run(ctx context.Context, in Shell, home string, command site.Command) (site.Exit, error) {
	if command.Tests == nil || home == "" {
		return in.Run(ctx, command)
	}
	s := newSession(command.Dir, *command.Tests)
	s.Args, s.Env = command.Args, command.Env
	attached := runnersFor(s)
	if len(attached) == 0 {
		exit, err := in.Run(ctx, command)
		exit.Tests = &testresult.Report{}
		return exit, err
	}
	for _, r := range attached {
		r.attach(s)
	}
	if err := s.open(home); err != nil {
		return site.Exit{}, err
	}
	defer os.RemoveAll(s.Results)
	command.Env = slices.Concat(command.Env, s.environment())
	if args := command.Args; len(args) == 3 && args[1] == "-c" && s.files[path.Join(pythonFolder, "sitecustomize.py")] != "" {
		command.Args = []string{args[0], args[1], keepPythonFolder(s.Support, args[2])}
	}
	if s.Printed != nil {
		command.Output = io.MultiWriter(s.Printed, cmp.Or(command.Output, io.Discard))
	}
	stopWatching := watchMvnw(s)
	exit, err := in.Run(ctx, command)
	stopWatching()
	s.Exit, exit.Tests = exit, &testresult.Report{}
	if _, statErr := os.Stat(s.Results); err == nil && (statErr == nil || len(s.Request.JUnit) > 0 || s.mvnw != nil) {
		for _, r := range attached {
			exit.Tests.Add(r.read(s))
		}
		exit.Tests.Add(testresult.Report{HasRun: len(s.resultFiles(unobservedFile)) > 0})
		dropRepeatedJUnit(exit.Tests)
	}
	return exit, err
}

// runnersFor returns the runners that kelix has to watch. Where only a selection matters, those are the ones that may
// be given one, and then also the others that the command starts, since their tests make up for an empty selection.
func runnersFor(s *session) []runner {
	if !s.Request.SelectionOnly {
		return runners
	}
	behind := s.sources()
	if !slices.ContainsFunc(runners, func(r runner) bool { return r.maySelect(behind) }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(runners), func(r runner) bool { return !r.maySelect(behind) && !r.isUsedBy(behind.project, behind.calls) })
}

// resultsFolder is in the worktree's own .git, where no check looks and no
// snapshot reaches. It is the same in each run, since build caches take the environment into account.
func resultsFolder(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if info, err := os.Stat(filepath.Join(top, ".git")); err == nil && info.IsDir() {
			return filepath.Join(top, ResultsFolder)
		}
	}
	return filepath.Join(dir, ResultsFolder)
}
