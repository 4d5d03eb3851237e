package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

func gateCommand() *cli.Command {
	return &cli.Command{
		Name:        "gate",
		Usage:       "show the evidence for a phase",
		ArgsUsage:   "[PHASE]",
		Description: describe("Lists each requirement with its tasks, commits and proof, and what is missing. Exits 0\nif the phase is closed and still holds, else 3. By default it takes the active phase. It\nruns nothing.", "kelix gate P1"),
		Flags:       targetFlags(boolFlag("here", "judge what is checked out, whatever branches the config names; for CI")),
		Action:      withProject(runGate),
	}
}

func runGate(c *cli.Context, p *project.Project) error {
	if c.NArg() > 1 {
		return misuse(c, "gate takes one phase")
	}
	gate, err := overview.GateOf(p, c.Args().First())
	if err != nil {
		return err
	}
	warnIfShallow(gate.Shallow)
	stdout.Gate(gate, targetText(c))
	if gate.State != planning.Closed || len(gate.Missing) > 0 {
		return exitNeedsOwner
	}
	return nil
}
