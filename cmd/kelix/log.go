package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
)

func logCommand() *cli.Command {
	return &cli.Command{
		Name:      "log",
		Usage:     "show attempts, with their outcome, cost and output",
		ArgsUsage: "[TASK]",
		Description: describe("Lists the latest attempts. For one task, it also shows what the agent and the checks\nprinted, and its proof: the tests, the mutants and the changed tests.",
			"kelix log", "kelix log T2", "kelix log T2 --diff --attempt 1"),
		Flags: targetFlags(
			boolFlag("diff", "show the held change, else the last failed attempt's, else the landed one"),
			&cli.IntFlag{Name: "attempt", Usage: "take only attempt `N`", DefaultText: "all"},
			boolFlag("full", "print whole transcripts"),
			&cli.StringFlag{Name: "change", Usage: "show the task's diff only if it is still held as the change `ID`"},
		),
		Action: withProject(runLog),
	}
}

func runLog(c *cli.Context, p *project.Project) error {
	if c.NArg() > 1 {
		return misuse(c, "log takes one task")
	}
	if c.String("change") != "" {
		patch, err := overview.ChangeDiff(p, c.Args().First(), c.String("change"))
		if err == nil {
			stdout.Patch(patch)
		}
		return err
	}
	if c.Bool("diff") && c.Args().Present() && !c.IsSet("attempt") {
		// A plan that cannot be read holds nothing, and the journal may still answer.
		if change, patch, err := steer.HeldDiff(p, c.Args().First()); err == nil && change != "" {
			stderr.Say("This is change %s, which waits for your approval.", change)
			stderr.TaskProof(proofOf(c, p))
			stdout.Patch(patch)
			return nil
		}
	}
	attempts, err := overview.Log(p, c.Args().First())
	if err != nil {
		return err
	}
	attempts = slices.DeleteFunc(attempts, func(a overview.LoggedAttempt) bool { return c.IsSet("attempt") && a.Attempt != c.Int("attempt") })
	switch {
	case len(attempts) == 0:
		stdout.Say("The journal has no such attempt.")
	case c.Bool("diff"):
		attempt, patch, err := overview.Diff(p, attempts)
		if err != nil {
			return err
		}
		stderr.Attempts([]overview.LoggedAttempt{attempt})
		stdout.Patch(patch)
	case c.Args().Present() || c.Bool("full"):
		stdout.AttemptsInDetail(attempts, p.Store.ReadTranscript, c.Bool("full"))
	default:
		stdout.Attempts(attempts)
	}
	if c.Args().Present() && !c.Bool("diff") && !c.IsSet("attempt") {
		stdout.TaskProof(proofOf(c, p))
	}
	return nil
}

func proofOf(c *cli.Context, p *project.Project) overview.TaskProof {
	proof, _ := overview.ProofOf(p, c.Args().First()) // the journal answers even where the plan cannot be read
	return proof
}
