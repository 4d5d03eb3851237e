package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/adapters/agent"
	"kelix/adapters/git"
	"kelix/adapters/scaffold"
	"kelix/loop/config"
	"kelix/planning"
)

const subfolderFlag = "subfolder"

func initCommand() *cli.Command {
	return &cli.Command{
		Name:        "init",
		Usage:       "start a project in this repository",
		Description: describe("Writes .kelix/ with the project's checks and an installed agent filled in.\nIt overwrites nothing. On a terminal, it offers to try them.", "kelix init", "kelix -C services/api init --subfolder"),
		Flags:       []cli.Flag{boolFlag(subfolderFlag, "make this folder of a monorepo a project of its own")},
		Before:      noArguments,
		Action:      runInit,
	}
}

func runInit(c *cli.Context) error {
	location, _, err := locateAndOpen(c)
	if err != nil {
		return err
	}
	created, err := scaffoldProject(location)
	if err == nil && slices.Contains(created, config.Files[0]) {
		err = offerToTry(c)
	}
	if len(created) > 0 {
		stdout.Say(`Next: kelix add "a first task" or kelix plan "a goal", then kelix loop`)
	} else if err == nil {
		stdout.Say("This project has its config and backlog already; nothing was changed.")
	}
	if here, _ := git.LocateHere(folder(c)); here.Prefix != location.Prefix { // it was found a moment ago
		stdout.Say("The project is %s. To make %s one of its own, run kelix init --subfolder.", location.Root, here.Prefix)
	}
	return err
}

// offerToTry has the doctor try the new config, if a person is there and agrees. What it
// finds is no failure of init, which has written its files.
func offerToTry(c *cli.Context) error {
	dialogue := stdout.Dialogue(os.Stdin)
	if dialogue == nil {
		return nil
	}
	answer, err := dialogue.Choose(interruptible(), "Try these now, in a clean copy? It calls no model.", "yes", "no")
	if answer == "yes" {
		if err = runDoctor(c); errors.Is(err, exitSetup) {
			stdout.Say("Mend that, in the project or in %s, and try again with kelix doctor.", config.Files[0])
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, exitSetup) {
		return nil
	}
	return err
}

// scaffoldProject writes the files that the project lacks, and says which.
func scaffoldProject(location git.Location) (created []string, err error) {
	settings := scaffold.Settings{Adapter: agent.Installed(), Checks: scaffold.Detect(location.Root)}
	settings.Runners = scaffold.Runners(location.Root, settings.Commands)
	if created, err = scaffold.Write(location.Root, settings); err != nil || len(created) == 0 {
		return nil, err
	}
	stdout.Say("Wrote %s.", strings.Join(created, " and "))
	if slices.Contains(created, config.Files[0]) {
		sayDetected(settings)
		sayForgeRemote(location)
	}
	repo := git.Open(location, "")
	if isSparse, err := repo.KeepPlanInSight(); err != nil {
		return created, err
	} else if isSparse {
		stdout.Say("Added %s to the sparse checkout.", planning.Folder)
	}
	return created, repo.Exclude(planning.Path(planning.StopFile))
}

func sayDetected(settings scaffold.Settings) {
	if settings.Adapter == "" {
		stdout.Say("  agent:  none found on PATH; name one under [agent]")
	} else {
		stdout.Say("  agent:  %s", settings.Adapter)
	}
	if len(settings.Commands) == 0 {
		stdout.Say("  checks: none found; name them under [verify] commands")
	} else {
		stdout.Say("  checks: %s", strings.Join(settings.Commands, "; "))
	}
	if len(settings.Setup) > 0 {
		stdout.Say("  set-up: %s", strings.Join(settings.Setup, "; "))
	}
	sayProofLevel(settings)
}

func sayProofLevel(settings scaffold.Settings) {
	if len(settings.Runners) == 0 {
		stdout.Say("  proof:  %s, since no known test runner was found", settings.ProofLevel())
	} else {
		stdout.Say("  proof:  %s, with %s: a change to the code needs a test that fails without it", settings.ProofLevel(), strings.Join(settings.Runners, " and "))
	}
}
