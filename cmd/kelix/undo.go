package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/project"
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
			undone, err := withProgress(c, func(ctx context.Context, p *project.Project, report func(event.Event)) (loop.Undone, error) {
				return loop.Undo(ctx, p, c.Args().First(), report)
			})
			if undone.Commit != "" {
				stdout.Undone(undone, targetText(c))
			}
			return err
		},
	}
}
