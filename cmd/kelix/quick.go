package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop"
)

func quickCommand() *cli.Command {
	return &cli.Command{
		Name:        "quick",
		Usage:       "add one task and run only that",
		ArgsUsage:   "TEXT",
		Description: describe("The task is checked and landed like any other. If a run is at work, nothing is added\nand it exits 75.", `kelix quick "fix the typo on the login page"`),
		Flags:       targetFlags(),
		Action: func(c *cli.Context) error {
			text := argumentText(c.Args().Slice())
			if text == "" {
				return misuse(c, "quick needs the text of a task")
			}
			return runAndSummarize(c, loop.Options{Quick: text})
		},
	}
}
