package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/planning"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "vouch for work done by hand, or for a reworded requirement",
		ArgsUsage: "ID...",
		Description: describe("Runs the checks on the branch's tip and, if they pass, commits receipts marked as\nattested for the tasks or requirements.",
			"kelix verify T2 REQ-3", "kelix verify --all"),
		Flags:  targetFlags(boolFlag("all", "take every claimed task and changed requirement")),
		Before: ownerOnly,
		Action: runVerify,
	}
}

func runVerify(c *cli.Context) error {
	if c.Bool("all") == c.Args().Present() {
		return misuse(c, "verify takes either IDs or --all")
	}
	ids, err := withProgress(c, func(ctx context.Context, p *project.Project, report func(event.Event)) ([]string, error) {
		return loop.Verify(ctx, p, c.Args().Slice(), report)
	})
	if len(ids) > 0 {
		stdout.Say("Attested %s.\nNext: kelix loop%s", planning.List(ids), targetText(c))
	} else if err == nil {
		stdout.Say("Nothing needs a receipt.")
	}
	return err
}
