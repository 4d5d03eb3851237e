package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

func approveCommand() *cli.Command {
	return &cli.Command{
		Name:      "approve",
		Usage:     "let proposed tasks run, or a held change land",
		ArgsUsage: "[ID...]",
		Description: describe("Makes proposed tasks ready, or releases a held change, which the next run lands. A phase's\nID stands for its proposed tasks, or takes its work as it is if its review is stuck.",
			"kelix approve --list", "kelix approve T4 T5", "kelix approve --all"),
		Flags: targetFlags(
			boolFlag("all", "take every proposed task, but no held change"), boolFlag("list", "only show the proposed tasks"),
			boolFlag("json", "with --list: print them as JSON"), changeFlag(),
			&cli.StringSliceFlag{Name: "revision", Usage: "one for each ID: refuse unless the task is still proposed, at `REVISION`"},
		),
		Before: ownerOnly,
		Action: withProject(runApprove),
	}
}

func runApprove(c *cli.Context, p *project.Project) error {
	if c.Bool("json") {
		return printProposals(c, p)
	}
	if c.Bool("list") {
		plan, err := p.Plan()
		if err == nil {
			stdout.Tree(plan, planning.Added{Tasks: planning.IDs(plan.Unapproved())})
			stdout.Say("Proposed tasks: %d", len(plan.Unapproved()))
		}
		return err
	}
	if c.Bool("all") == c.Args().Present() {
		return misuse(c, "approve takes either IDs or --all; --list shows what is proposed")
	}
	approve := func() ([]string, error) { return steer.ApproveAll(p) }
	if c.Args().Present() {
		approve = func() ([]string, error) { return steer.Approve(p, c.Args().Slice(), c.String("change")) }
	}
	if revisions := c.StringSlice("revision"); len(revisions) > 0 {
		if len(revisions) != c.NArg() || c.IsSet("change") {
			return misuse(c, "give one --revision for each ID, in the same order, and no --change")
		}
		approve = func() ([]string, error) { return steer.ApproveAt(p, c.Args().Slice(), revisions) }
	}
	ids, err := approve()
	return sayChanged(c, ids, err, "Approved", "Nothing there waits for approval.")
}

func printProposals(c *cli.Context, p *project.Project) error {
	if !c.Bool("list") {
		return misuse(c, "--json goes with --list")
	}
	proposals, err := overview.ProposalsOf(p)
	if err != nil {
		return err
	}
	return printJSON(proposals)
}

func changeFlag() cli.Flag {
	return &cli.StringFlag{Name: "change", Usage: "refuse unless the task is still held as the change `ID`"}
}
