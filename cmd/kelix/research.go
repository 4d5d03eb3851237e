package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop"
)

func researchCommand() *cli.Command {
	return &cli.Command{
		Name:      "research",
		Usage:     "have an agent write notes for the planner",
		ArgsUsage: "[TOPIC]",
		Description: describe("Writes STACK.md, ARCHITECTURE.md, PITFALLS.md and SUMMARY.md in .kelix/research/, each\nwith its sources, confidence, volatility and expiry date. The planner gets what is fresh.",
			"kelix research --codebase", `kelix research "taking card payments"`),
		Flags: targetFlags(boolFlag("codebase", "map this repository's code")),
		Action: func(c *cli.Context) error {
			topic := argumentText(c.Args().Slice())
			if c.Bool("codebase") == (topic != "") {
				return misuse(c, "research takes either a topic or --codebase")
			}
			return runResearch(c, topic)
		},
	}
}

func runResearch(c *cli.Context, topic string) error {
	notes, err := runWithProgress(c, loop.Research, topic)
	if err == nil {
		stdout.Research(notes)
	}
	return err
}
