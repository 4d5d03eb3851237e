package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/project"
	"kelix/loop/steer"
)

func addCommand() *cli.Command {
	return &cli.Command{
		Name:      "add",
		Usage:     "add a task to the backlog",
		ArgsUsage: "TEXT",
		Description: describe("Appends a task and prints its ID. The text may have fields, and further lines of it\nbecome notes. A run that is at work takes the task from its next iteration.",
			`kelix add "show the cart total | priority: 90 | deps: T1"`, `kelix add --proposed "a dark theme"`),
		Flags:  targetFlags(boolFlag("proposed", "note an idea, which does not run until it is approved")),
		Action: withProject(runAdd),
	}
}

func runAdd(c *cli.Context, p *project.Project) error {
	if c.Bool("proposed") {
		id, isNew, err := steer.Propose(p, argumentText(c.Args().Slice()))
		if err == nil && isNew {
			stdout.Say("Added %s, as proposed", id)
		} else if err == nil {
			stdout.Say("%s says that already; nothing was added.", id)
		}
		return err
	}
	id, err := steer.Add(p, argumentText(c.Args().Slice()))
	if err == nil {
		stdout.Say("Added %s", id)
	}
	return err
}
