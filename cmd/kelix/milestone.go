package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/loop/steer"
)

func milestoneCommand() *cli.Command {
	return &cli.Command{
		Name:      "milestone",
		Usage:     "start, audit or complete a milestone",
		ArgsUsage: "new TITLE | audit [ID] | complete [ID]",
		Description: describe("The audit shows every requirement with its commits, runs the checks again, and exits 3\nunless all is well. Completing needs that: it tags the commit, and moves the finished\npart of the plan to .kelix/archive/. Both take the roadmap's first milestone by default.",
			`kelix milestone new "Payments"`, "kelix milestone audit", "kelix milestone complete --tag v1.0.0"),
		Flags:  targetFlags(&cli.StringFlag{Name: "tag", Usage: "for complete: the tag's `NAME`", DefaultText: "the milestone's ID"}),
		Action: runMilestone,
	}
}

func runMilestone(c *cli.Context) error {
	switch verb := c.Args().First(); {
	case verb == "new" && argumentText(c.Args().Tail()) != "":
		return withProject(runNewMilestone)(c)
	case verb == "audit" && c.NArg() <= 2:
		return runAudit(c)
	case verb == "complete" && c.NArg() <= 2:
		return runComplete(c)
	}
	return misuse(c, "milestone takes "+c.Command.ArgsUsage)
}

func runNewMilestone(c *cli.Context, p *project.Project) error {
	id, err := steer.AddMilestone(p, argumentText(c.Args().Tail()))
	if err == nil {
		stdout.Say("Added milestone %s.\nNext: kelix plan \"its goal\"%s", id, targetText(c))
	}
	return err
}

func runAudit(c *cli.Context) error {
	audit, err := runWithProgress(c, loop.AuditOf, c.Args().Get(1))
	if err != nil {
		return err
	}
	warnIfShallow(audit.Gates[0].Shallow)
	if stdout.Audit(audit, targetText(c)); !audit.Passed() {
		return exitNeedsOwner
	}
	return nil
}

func runComplete(c *cli.Context) error {
	if err := ownerOnly(c); err != nil {
		return err
	}
	done, err := withProgress(c, func(ctx context.Context, p *project.Project, report func(event.Event)) (loop.Completed, error) {
		return loop.CompleteMilestone(ctx, p, c.Args().Get(1), c.String("tag"), report)
	})
	if err == nil {
		stdout.Completed(done)
	}
	return err
}
