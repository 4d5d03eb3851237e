package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

func logCommand() *cli.Command {
	return &cli.Command{
		Name:      "log",
		Usage:     "show attempts, with their outcome, cost and output",
		ArgsUsage: "[TASK]",
		Description: describe("Lists the latest attempts. For one task, it also shows what the agent and the checks\nprinted, and its proof: the tests, the mutants and the changed tests. A diff has the\nreviewer's findings and the missed mutants at their lines.",
			"kelix log", "kelix log T2", "kelix log T2 --diff --attempt 1", "kelix log REQ-1 --landed"),
		Flags: targetFlags(
			boolFlag("diff", "show the held change, else the last failed attempt's, else the landed one"),
			boolFlag("landed", "show the diffs of all that a task or a requirement has on the branch"),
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
	reference := c.Args().First()
	switch {
	case c.Bool("landed") && (reference == "" || c.IsSet("attempt") || c.IsSet("change")):
		return misuse(c, "--landed takes a task or a requirement, and neither --attempt nor --change")
	case c.Bool("landed"):
		diffs, err := landedDiffs(p, reference)
		if err == nil && len(diffs) == 0 {
			stderr.Say("No work of %s is on the branch.", reference)
		}
		printDiffs(diffs)
		return err
	case c.String("change") != "":
		patch, err := overview.ChangeDiff(p, reference, c.String("change"))
		if err == nil {
			printHeldDiff(p, reference, patch)
		}
		return err
	}
	isLatestDiff := c.Bool("diff") && reference != "" && !c.IsSet("attempt")
	if isLatestDiff {
		// A plan that cannot be read holds nothing, and the journal may still answer.
		if change, patch, err := steer.HeldDiff(p, reference); err == nil && change != "" {
			stderr.Say("This is change %s, which waits for your approval.", change)
			stderr.TaskProof(proofOf(c, p))
			printHeldDiff(p, reference, patch)
			return nil
		}
	}
	attempts, err := overview.Log(p, reference)
	var landed []overview.MarkedDiff
	if c.Bool("diff") && reference != "" {
		landed, _ = landedDiffs(p, reference) // likewise
	}
	hasFailedChange := slices.ContainsFunc(attempts, func(a overview.LoggedAttempt) bool { return a.Outcome == overview.OutcomeFailed && a.Change != "" })
	if isLatestDiff && len(landed) > 0 && !hasFailedChange {
		printDiffs(landed)
		return nil
	} else if err != nil {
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
		diff := overview.MarkedDiff{Patch: patch}
		if i := slices.IndexFunc(landed, func(d overview.MarkedDiff) bool { return d.Commit == attempt.Change }); i >= 0 {
			diff = landed[i]
		} else if len(landed) > 0 {
			stderr.Say("That is not what landed; see %s --landed%s.", planning.Command("log", attempt.Task), targetText(c))
		}
		stdout.MarkedDiff(diff)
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

func landedDiffs(p *project.Project, reference string) ([]overview.MarkedDiff, error) {
	diffs, err := overview.DiffsOf(p, reference)
	return slices.DeleteFunc(diffs, func(d overview.MarkedDiff) bool { return d.Commit == "" }), err
}

func printDiffs(diffs []overview.MarkedDiff) {
	for _, diff := range diffs {
		stderr.DiffHeading(diff)
		stdout.MarkedDiff(diff)
	}
}

// printHeldDiff prints the very patch that was noted as seen.
func printHeldDiff(p *project.Project, reference, patch string) {
	diffs, _ := overview.DiffsOf(p, reference) // it then has no marks
	held := overview.MarkedDiff{Patch: patch}
	if n := len(diffs); n > 0 && diffs[n-1].Patch == patch {
		held = diffs[n-1]
	}
	stdout.MarkedDiff(held)
}

func proofOf(c *cli.Context, p *project.Project) overview.TaskProof {
	proof, _ := overview.ProofOf(p, c.Args().First()) // the journal answers even where the plan cannot be read
	return proof
}
