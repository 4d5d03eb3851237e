package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/loop"
)

func addCommand() *cli.Command {
	return &cli.Command{
		Name:      "add",
		Usage:     "add a task to the backlog",
		ArgsUsage: "TEXT",
		Description: describe("Appends a task and prints its ID. The text may have fields, and further lines of it\nbecome notes. A run that is at work takes the task from its next iteration.",
			`kelix add "show the cart total | priority: 90 | deps: T1"`),
		Flags:  targetFlags(),
		Action: withProject(runAdd),
	}
}

func runAdd(c *cli.Context, project *loop.Project) error {
	id, err := project.Add(strings.Join(c.Args().Slice(), " "))
	if err == nil {
		stdout.Say("Added %s", id)
	}
	return err
}
