package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"kelix/adapters/agent"
	"kelix/loop/fault"
	"kelix/planning"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "vouch for work done by hand, or for a reworded requirement",
		ArgsUsage: "ID...",
		Description: describe("Runs the checks on the branch's tip and, if they pass, commits receipts marked as\nattested for the tasks or requirements.",
			"kelix verify T2 REQ-3", "kelix verify --all"),
		Flags:  targetFlags(&cli.BoolFlag{Name: "all", Usage: "take every claimed task and changed requirement", DisableDefaultText: true}),
		Action: runVerify,
	}
}

func runVerify(c *cli.Context) error {
	if os.Getenv(agent.RoleVariable) != "" {
		return fault.New(fault.Setup, "only the owner can vouch for work, and "+agent.RoleVariable+" says that this is an agent", "finish the task; the runner checks it")
	}
	if c.Bool("all") == c.Args().Present() {
		return misuse(c, "verify takes either IDs or --all")
	}
	location, project, err := locateAndOpen(c)
	if err != nil {
		return err
	}
	report, done := reporter(location, project, false)
	ids, err := project.Verify(interruptible(), c.Args().Slice(), report)
	done()
	if len(ids) > 0 {
		stdout.Say("Attested %s.\nNext: kelix loop%s", planning.List(ids), targetText(c))
	} else if err == nil {
		stdout.Say("Nothing needs a receipt.")
	}
	return err
}
