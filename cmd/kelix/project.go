package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/syntax"

	"kelix/adapters/agent"
	"kelix/adapters/checkout"
	"kelix/adapters/cluster"
	"kelix/adapters/git"
	"kelix/adapters/local"
	"kelix/adapters/machine"
	"kelix/adapters/proc"
	"kelix/adapters/store"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/secret"
	"kelix/loop/site"
)

func pathFlag() cli.Flag {
	return &cli.StringFlag{Name: "path", Aliases: []string{"C"}, Usage: "work on the project that `DIR` is in"}
}

// targetFlags returns a command's own flags, and those that choose the branch
// and the profile.
func targetFlags(own ...cli.Flag) []cli.Flag {
	return append(own,
		&cli.StringFlag{Name: "base", Usage: "work on `BRANCH`, whichever one is checked out"},
		&cli.StringFlag{Name: "branch", Usage: "use the review branch `NAME`, and leave the base alone"},
		&cli.StringFlag{Name: "profile", Usage: "use the agent settings of [profiles.`NAME`]"},
	)
}

// targetArguments repeats the flags that choose the branch.
func targetArguments(c *cli.Context) (args []string) {
	for _, name := range []string{"base", "branch", "profile"} {
		if c.String(name) != "" {
			args = append(args, "--"+name, c.String(name))
		}
	}
	return args
}

// targetText is the same for a suggested command.
func targetText(c *cli.Context) string {
	var text strings.Builder
	for _, arg := range targetArguments(c) {
		quoted, _ := syntax.Quote(arg, syntax.LangPOSIX) // what no shell could take is left out
		text.WriteString(" " + quoted)
	}
	return text.String()
}

// folder returns the one that -C names.
func folder(c *cli.Context) string {
	for _, level := range c.Lineage() { // the flag may stand before or after the command
		if path := level.String("path"); path != "" {
			return path
		}
	}
	return "."
}

// pathArgument reads a path from that folder, as git does, if it is there.
func pathArgument(c *cli.Context, typed string) string {
	inFolder := filepath.Join(folder(c), typed)
	if _, err := os.Stat(inFolder); err != nil || filepath.IsAbs(typed) {
		return typed
	}
	return inFolder
}

func locate(c *cli.Context) (git.Location, error) { return locateOn(c, c.String("base")) }

func locateOn(c *cli.Context, base string) (git.Location, error) {
	dir, err := filepath.Abs(folder(c))
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return git.Location{}, fault.New(fault.Setup, "there is no folder "+dir, "give -C the path of your project")
	}
	var location git.Location
	if c.Bool(subfolderFlag) {
		location, err = git.LocateHere(dir)
	} else {
		location, err = git.LocateOn(dir, base)
	}
	if err != nil {
		return location, err
	}
	return location, storeAt(location).CheckFormat()
}

// These are read before doctor --cron clears the environment.
var (
	firstEnvironment = os.Environ()
	secrets          = secret.From(firstEnvironment)
)

// scrub masks the secrets that are known by the time that it is called.
func scrub(text string) string { return secrets.Scrub(text) }

func storeAt(location git.Location) store.Store {
	return store.Store{Dir: location.LocalDir(), Shared: location.SharedDir(), Secrets: secrets}
}

func open(c *cli.Context, location git.Location) (*project.Project, error) {
	return openWith(location, storeAt(location), project.Target{Base: c.String("base"), Branch: c.String("branch"), Profile: c.String("profile"), Here: c.Bool("here")})
}

// openWith wires a project to the outside.
func openWith(location git.Location, records store.Store, target project.Target) (*project.Project, error) {
	supervisor := proc.NewSupervisor(filepath.Join(records.Dir, "processes"))
	repo := git.Open(location, supervisor.Uninterruptible())
	repo.StopWaitingWith(signalContext)
	return project.Open(project.Parts{
		Repo:     repo,
		Checkout: checkout.Checkout{Root: location.Root, Scratch: location.LocalDir(), Exclude: repo.Exclude},
		Store:    records,
		Agent:    agent.Agent{Shell: supervisor},
		Shell:    supervisor,
		Machine:  machine.Machine{Repo: repo, Version: versionText()},
		Secrets:  secrets,
		Connect:  func(c config.Config) (project.Connection, error) { return connectForge(repo, c) },
		Site: func(ctx context.Context, launcher string, worker int) site.Site {
			if launcher != "" {
				return cluster.Open(ctx, cluster.Options{Launcher: launcher, Worker: worker, Location: location, Supervisor: supervisor})
			}
			handle, _ := repo.NewHandle().(*git.Repo) // it is of the same type
			return local.New(handle, supervisor, worker)
		},
	}, target)
}

// locateAndOpen is for the commands that need the location too.
func locateAndOpen(c *cli.Context) (git.Location, *project.Project, error) {
	location, err := locate(c)
	if err != nil {
		return location, nil, err
	}
	p, err := open(c, location)
	return location, p, err
}

// withProject makes a command's action of a function of the open project.
func withProject(action func(*cli.Context, *project.Project) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		_, p, err := locateAndOpen(c)
		if err != nil {
			return err
		}
		return action(c, p)
	}
}
