package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop"
)

func stopCommand() *cli.Command {
	return &cli.Command{
		Name:        "stop",
		Usage:       "stop after the current iteration",
		Description: describe("Writes .kelix/STOP. No run starts an agent until kelix resume removes it.", "kelix stop"),
		Flags:       targetFlags(),
		Before:      noArguments,
		Action:      withProject(runStop),
	}
}

func runStop(_ *cli.Context, project *loop.Project) error {
	running, err := project.Stop()
	if err != nil {
		return err
	}
	if running {
		stdout.Say("The run stops after its current iteration.")
	}
	stdout.Say("No run will do any work until kelix resume.")
	return nil
}
