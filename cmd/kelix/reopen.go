package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/project"
	"kelix/loop/steer"
)

func reopenCommand() *cli.Command {
	return &cli.Command{
		Name:        "reopen",
		Usage:       "make a finished or blocked task ready again",
		ArgsUsage:   "ID...",
		Description: describe("Cancels the task's receipt or block, and resets its attempts. Code that has landed\nstays.", "kelix reopen T2"),
		Flags:       targetFlags(),
		Action:      withProject(runReopen),
	}
}

func runReopen(c *cli.Context, p *project.Project) error {
	if !c.Args().Present() {
		return misuse(c, "reopen needs a task's ID")
	}
	ids, err := steer.Reopen(p, c.Args().Slice())
	return sayChanged(c, ids, err, "Reopened", "Nothing to reopen: that is still to be done.")
}
