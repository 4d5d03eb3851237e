package main

import (
	"errors"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

func acceptCommand() *cli.Command {
	return &cli.Command{
		Name:      "accept",
		Usage:     "try a phase's requirements yourself, and send back what is not met",
		ArgsUsage: "PHASE [WHY]",
		Description: describe("On a terminal it asks about each requirement; otherwise it lists them. One that fails\ngets a ready task with your reason, which opens the phase again.",
			"kelix accept P1", `kelix accept P1 --fail REQ-2 "the total ignores the discount"`),
		Flags:  targetFlags(&cli.StringSliceFlag{Name: "fail", Usage: "the requirement `REQ` is not met; the reason follows"}),
		Before: ownerOnly,
		Action: withProject(runAccept),
	}
}

func runAccept(c *cli.Context, p *project.Project) error {
	failed, reasons := c.StringSlice("fail"), c.Args().Tail()
	if len(failed) == 1 && len(reasons) > 1 {
		reasons = []string{argumentText(reasons)}
	}
	if !c.Args().Present() || len(reasons) != len(failed) {
		return misuse(c, `accept takes a phase, and a reason for each failure, as in accept P1 --fail REQ-2 "why"`)
	}
	if len(failed) == 0 {
		return askEachRequirement(c, p)
	}
	var objections []steer.Objection
	for i, requirement := range failed {
		objections = append(objections, steer.Objection{Requirement: requirement, Why: reasons[i]})
	}
	return rejectRequirements(c, p, objections...)
}

func rejectRequirements(c *cli.Context, p *project.Project, objections ...steer.Objection) error {
	ids, err := steer.Object(p, c.Args().First(), objections)
	if err == nil {
		stdout.Say("Added %s; the phase is open until that lands, by kelix loop%s.", planning.List(ids), targetText(c))
	}
	return err
}

func askEachRequirement(c *cli.Context, p *project.Project) error {
	gate, err := overview.GateOf(p, c.Args().First())
	if err != nil {
		return err
	}
	if len(gate.Coverage) == 0 {
		stdout.Say("Phase %s has no requirement to try.", gate.ID)
		return nil
	}
	dialogue, accepted := stderr.Dialogue(os.Stdin), 0
	for _, requirement := range gate.Coverage {
		if stdout.Requirement(requirement); gate.Graded {
			stdout.RequirementGrade(requirement)
		}
		if dialogue == nil {
			continue
		}
		answer, err := dialogue.Choose(interruptible(), "Is it met?", "yes", "no", "skip")
		why := ""
		for answer == "no" && why == "" && err == nil {
			why, err = dialogue.Ask(interruptible(), "What is wrong?")
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil && answer == "no":
			err = rejectRequirements(c, p, steer.Objection{Requirement: requirement.ID, Why: why})
		case answer == "yes":
			accepted++
		}
		if err != nil {
			return err
		}
	}
	if dialogue == nil {
		stdout.Say(`Try each one. If it is not met: %s --fail REQ "why"%s`, planning.Command("accept", gate.ID), targetText(c))
	} else {
		stdout.Say("You accepted %d of %d.", accepted, len(gate.Coverage))
	}
	return nil
}
