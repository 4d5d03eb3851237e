package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/git"
	"kelix/adapters/scaffold"
	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
)

// commandList is a flag that may be repeated. The library's own would split a command at its commas.
type commandList []string

func (l *commandList) Set(command string) error {
	*l = append(*l, command)
	return nil
}

func (l *commandList) String() string { return strings.Join(*l, "; ") }

func proveCommand() *cli.Command {
	var checks commandList
	return &cli.Command{
		Name:  "prove",
		Usage: "find out whether tests show a branch's change",
		Description: describe("Asks of the commits since the base whether a test needs them, whether the tests notice\nmutants, and whether old tests still pass. It works in any repository, calls no agent,\nand changes no file or ref. Exits 0 if the change is proved, else 3.",
			"kelix prove", "kelix prove --base origin/main --check 'go test ./...' --json"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "judge what HEAD has changed since it left `REF`; by default, the main branch"},
			&cli.GenericFlag{Name: "check", Value: &checks, Usage: "run `COMMAND` in place of the base's checks; may be repeated"},
			boolFlag("json", "print the evidence as JSON"),
		},
		Action: func(c *cli.Context) error { return runProve(c, checks) },
	}
}

func runProve(c *cli.Context, checks []string) error {
	switch {
	case c.NArg() > 0:
		return misuse(c, "prove takes no arguments; name the base with --base")
	case slices.ContainsFunc(checks, func(check string) bool { return strings.TrimSpace(check) == "" }):
		return misuse(c, "--check has no command")
	}
	location, err := locateOn(c, "")
	if err != nil {
		return err
	}
	records := storeAt(location)
	records.Dir = filepath.Join(records.Dir, "prove") // with a lock of its own, since a loop may be at work
	p, err := openWith(location, records, project.Target{Here: true})
	if err != nil {
		return err
	}
	hideNotifySecrets(p)
	request, err := changeToProve(p, c.String("base"))
	if err != nil {
		return err
	}
	if verify := &request.Config.Verify; len(verify.Commands) == 0 {
		detected := scaffold.Detect(location.Root)
		if verify.Commands = detected.Commands; len(verify.Setup) == 0 {
			verify.Setup = detected.Setup
		}
	}
	if len(checks) > 0 {
		request.Config.Verify.Commands = checks
	} else if len(request.Config.Verify.Commands) == 0 {
		return fault.New(fault.Setup, "no checks were found for this project", "name the command that runs its tests, as in --check 'make test'")
	}
	progress := stderr.Progress()
	proven, err := loop.Prove(interruptible(), p, request, func(e event.Event) { progress.Show(time.Now(), e) })
	if progress.Close(); err != nil {
		return err
	}
	if c.Bool("json") {
		err = printJSON(proven.Proof)
	} else {
		stdout.Proven(proven)
	}
	if err == nil && proven.Grade != planning.Proved {
		return exitNeedsOwner
	}
	return err
}

// changeToProve takes the settings from the base, so that a change cannot choose its own checks.
func changeToProve(p *project.Project, base string) (request loop.Proving, err error) {
	if request.Head, err = p.Repo.Tip("HEAD"); err != nil || request.Head == "" {
		return request, cmp.Or[error](err, fault.New(fault.Setup, "the checkout has no commit yet", "commit the change first"))
	}
	base, tip, err := findBase(p, base)
	if err != nil {
		return request, err
	}
	if request.Base, err = p.Repo.MergeBase(tip, request.Head); err != nil || request.Base == "" {
		hint := "name the branch that this one was started from"
		if p.Repo.Shallow() {
			hint = "this is a shallow clone; run git fetch --unshallow"
		}
		return request, cmp.Or[error](err, fault.New(fault.Setup, "HEAD and "+base+" have no commit in common", hint))
	}
	if request.Base == request.Head {
		stderr.Say("HEAD has no commit that %s lacks, and uncommitted work is not looked at.", base)
	}
	if request.Config, err = p.ConfigIn(tip); err != nil {
		return request, err
	}
	if problems := planning.Errors(request.Config.Problems); len(problems) > 0 {
		problems[0].Cause += ", on " + base
		return request, fault.From(fault.Setup, problems[0])
	}
	return request, nil
}

func findBase(p *project.Project, given string) (name, commit string, err error) {
	names := []string{given}
	if given == "" {
		settings, _ := p.ReadConfig("") // only a name is taken from it
		names = []string{cmp.Or(settings.Git.Base, "origin/HEAD"), "main", "master", "origin/main", "origin/master"}
	}
	for _, name := range names {
		if commit, err = p.Repo.(*git.Repo).Resolve(name); err == nil && commit != "" {
			return name, commit, nil
		}
	}
	if given == "" {
		return "", "", fault.New(fault.Setup, "there is no branch main or master to compare with", "name the base with --base")
	}
	return "", "", fault.New(fault.Setup, fmt.Sprintf("there is no commit %q", given), "give --base a branch, a tag or a commit that this clone has; CI may have to fetch it first")
}
