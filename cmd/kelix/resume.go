package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/project"
	"kelix/loop/steer"
)

func resumeCommand() *cli.Command {
	return &cli.Command{
		Name:        "resume",
		Usage:       "let runs go on after a stop, a limit, a tripped breaker or a failed gate",
		Description: describe("Removes .kelix/STOP, closes the circuit breaker, forgets usage limits, and lets a gate's\nfailed checks run again. It starts no run itself.", "kelix resume"),
		Flags:       targetFlags(),
		Before:      noArguments,
		Action:      withProject(runResume),
	}
}

func runResume(c *cli.Context, p *project.Project) error {
	err := steer.Resume(p)
	if err == nil {
		stdout.Say("Runs may go on.\nNext: kelix loop%s", targetText(c))
	}
	return err
}
