package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/project"
	"kelix/loop/steer"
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

func runStop(_ *cli.Context, p *project.Project) error {
	running, err := steer.Stop(p)
	if err != nil {
		return err
	}
	if running {
		stdout.Say("The run stops after its current iteration.")
	}
	stdout.Say("No run will do any work until kelix resume.")
	return nil
}
