package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop"
)

func undoCommand() *cli.Command {
	return &cli.Command{
		Name:        "undo",
		Usage:       "revert a landed task, if the checks pass without it",
		ArgsUsage:   "ID",
		Description: describe("Names the tasks that depend on it. The task does not run again until it is reopened.", "kelix undo T2"),
		Flags:       targetFlags(),
		Before:      ownerOnly,
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return misuse(c, "undo takes one task")
			}
			undone, err := runWithProgress(c, loop.Undo, c.Args().First())
			if undone.Commit != "" {
				stdout.Undone(undone, targetText(c))
			}
			return err
		},
	}
}
