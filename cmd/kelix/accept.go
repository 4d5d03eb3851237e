package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

func acceptCommand() *cli.Command {
	return &cli.Command{
		Name:      "accept",
		Usage:     "try a phase's requirements yourself, and record which are met",
		ArgsUsage: "PHASE [WHY]",
		Description: describe("On a terminal it asks about each requirement; otherwise it lists them. One that fails\ngets a ready task with your reason, which opens the phase again. One that passes is recorded\nas tried, until its text or its work changes.",
			"kelix accept P1", "kelix accept P1 --pass REQ-1", `kelix accept P1 --fail REQ-2 "the total ignores the discount"`),
		Flags: targetFlags(
			&cli.StringSliceFlag{Name: "pass", Usage: "you have tried the requirement `REQ`, and it is met"},
			&cli.StringSliceFlag{Name: "fail", Usage: "the requirement `REQ` is not met; the reason follows"},
		),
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
	var passed []string
	for _, list := range c.StringSlice("pass") {
		passed = append(passed, strings.Split(list, ",")...)
	}
	for _, requirement := range failed {
		if slices.ContainsFunc(passed, func(other string) bool { return strings.EqualFold(other, requirement) }) {
			return misuse(c, requirement+" cannot both pass and fail")
		}
	}
	if len(failed)+len(passed) == 0 {
		return askEachRequirement(c, p)
	}
	if err := passRequirements(c, p, passed); err != nil || len(failed) == 0 {
		return err
	}
	var objections []steer.Objection
	for i, requirement := range failed {
		objections = append(objections, steer.Objection{Requirement: requirement, Why: reasons[i]})
	}
	return rejectRequirements(c, p, objections...)
}

func passRequirements(c *cli.Context, p *project.Project, references []string) error {
	if len(references) == 0 {
		return nil
	}
	ids, err := steer.Pass(p, c.Args().First(), references)
	if err == nil {
		stdout.Say("Recorded as tried and met: %s.", planning.List(ids))
	}
	return err
}

func rejectRequirements(c *cli.Context, p *project.Project, objections ...steer.Objection) error {
	ids, err := steer.Object(p, c.Args().First(), objections)
	if err == nil {
		stdout.Say("Added %s; the phase is open until that lands, by kelix loop%s.", planning.List(ids), targetText(c))
	}
	return err
}

func askEachRequirement(c *cli.Context, p *project.Project) (err error) {
	gate, err := overview.GateOf(p, c.Args().First())
	if err != nil {
		return err
	}
	if len(gate.Coverage) == 0 {
		stdout.Say("Phase %s has no requirement to try.", gate.ID)
		return nil
	}
	var passed []string
	defer func() { err = cmp.Or(passRequirements(c, p, passed), err) }() // in one commit, however the dialogue ends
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
		case answer == "yes" && requirement.State == planning.RequirementVerified && !gate.Archived:
			accepted, passed = accepted+1, append(passed, requirement.ID)
		case answer == "yes":
			accepted++
			stdout.Say("That is not recorded, since only a verified requirement of the roadmap can be.")
		}
		if err != nil {
			return err
		}
	}
	if dialogue == nil {
		stdout.Say(`Try each one. If it is met: %[1]s --pass REQ%[2]s`+"\n"+`If it is not met: %[1]s --fail REQ "why"%[2]s`, planning.Command("accept", gate.ID), targetText(c))
	} else {
		stdout.Say("You accepted %d of %d.", accepted, len(gate.Coverage))
	}
	return nil
}
