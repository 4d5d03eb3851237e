package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop"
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
	ids, err := runWithProgress(c, loop.Verify, c.Args().Slice())
	return sayChanged(c, ids, err, "Attested", "Nothing needs a receipt.")
}
