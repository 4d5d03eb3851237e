package main

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"kelix/adapters/scaffold"
	"kelix/adapters/terminal"
	"kelix/loop"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

func startCommand() *cli.Command {
	return &cli.Command{
		Name:      "start",
		Usage:     "go from a goal to working code: init, map, discuss, plan, approve, loop",
		ArgsUsage: "[GOAL]",
		Description: describe("Asks for your approval once, after it has shown the plan. Without a terminal or --yes, it\nstops there and exits 3. With no goal, it goes on with the plan that there is.",
			`kelix start "a command that counts words"`, `kelix start --yes --check "make test" "a command that counts words"`),
		Flags: targetFlags(
			boolFlag("yes", "ask nothing: take the recommendations, and approve the plan"),
			&cli.StringFlag{Name: "check", Usage: "the `COMMAND` that all work must pass, if the config names none"},
		),
		Before: ownerOnly,
		Action: runStart,
	}
}

// startWizard is someone on their way through start.
type startWizard struct {
	c        *cli.Context
	project  *project.Project
	dialogue *terminal.Dialogue // nil if they cannot be asked
}

func runStart(c *cli.Context) error {
	location, err := locate(c)
	if err != nil {
		return err
	}
	created, err := scaffoldProject(location)
	if err != nil {
		return err
	}
	n := startWizard{c: c}
	if !c.Bool("yes") {
		n.dialogue = stderr.Dialogue(os.Stdin)
	}
	if n.project, err = open(c, location); err != nil {
		return err
	}
	state, err := overview.OutsetOf(n.project)
	if err == nil && !state.HasChecks {
		err = n.askForCheck(location.Root, slices.Contains(created, config.Files[0]))
	}
	if err != nil {
		return err
	}
	proposed, err := n.propose(state)
	if err == nil && len(proposed) > 0 {
		err = n.approve(proposed)
	}
	if err != nil {
		return err
	}
	return runAndSummarize(c, loop.Options{})
}

// flagOrAsk returns what the command line gave, or else what they answer.
func (w startWizard) flagOrAsk(given, question, complaint string) (answer string, err error) {
	for answer = given; answer == "" && err == nil; {
		if w.dialogue == nil {
			return "", misuse(w.c, complaint)
		}
		if answer, err = w.dialogue.Ask(interruptible(), question); errors.Is(err, io.EOF) {
			w.dialogue, err = nil, nil
		}
	}
	return answer, err
}

// askForCheck also sets the level of proof that suits the check, unless the config is the owner's own.
func (w startWizard) askForCheck(root string, isConfigNew bool) error {
	check, err := w.flagOrAsk(w.c.String("check"), "Which command must pass before work lands, as in make test?",
		`no check was found, so no work could land: name one, as in --check "make test"`)
	if err == nil {
		_, err = steer.SetConfig(w.project, "verify.commands", scaffold.List([]string{check}))
	}
	if settings := (scaffold.Settings{Runners: scaffold.Runners(root, []string{check})}); err == nil && isConfigNew && len(settings.Runners) > 0 {
		sayProofLevel(settings)
		_, err = steer.SetConfig(w.project, "proof.level", string(settings.ProofLevel()))
	}
	return err
}

// propose shows a plan, and returns the tasks in it that need approval.
func (w startWizard) propose(state overview.Outset) (ids []string, err error) {
	request := loop.Request{Goal: argumentText(w.c.Args().Slice())}
	if request.Goal == "" && state.HasPlan {
		for _, task := range state.Plan.Unapproved() {
			if task.State == planning.Proposed && task.ByRunner && task.Origin == "" { // the planner's, and no mere idea
				ids = append(ids, task.ID)
			}
		}
		stdout.Tree(state.Plan, planning.Added{Tasks: ids})
		return ids, nil
	}
	if request.Goal, err = w.flagOrAsk(request.Goal, "What do you want to build?", `start needs a goal, as in kelix start "a command that counts words"`); err != nil {
		return nil, err
	}
	if state.NeedsMap {
		if err := ignoreEmptyResult(runResearch(w.c, "")); err != nil {
			return nil, err
		}
	}
	discussion, err := runWithProgress(w.c, loop.Discuss, request)
	if err = ignoreEmptyResult(err); err == nil && w.dialogue != nil {
		err = w.dialogue.Decide(interruptible(), discussion.Decisions)
	} else if err == nil {
		stdout.Assumptions(loop.Discussion{Decisions: discussion.Decisions})
	}
	if err != nil {
		return nil, err
	}
	request.Decisions = discussion.Decisions
	planned, err := plan(w.c, request)
	return awaitingApproval(planned), err
}

// ignoreEmptyResult passes over a step that gave nothing, since a plan can do without it.
func ignoreEmptyResult(err error) error {
	if fault.Is(err, fault.Owner) {
		stderr.Say("Going on without that.")
		return nil
	}
	return err
}

func (w startWizard) approve(ids []string) (err error) {
	answer := "no"
	if w.c.Bool("yes") {
		answer = "yes"
	} else if w.dialogue != nil {
		if answer, err = w.dialogue.Choose(interruptible(), "Run this plan?", "yes", "no"); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	if answer != "yes" {
		plan, err := w.project.Plan()
		if err != nil {
			return err
		}
		stdout.Say("The plan waits for you in %s/, where you can edit it.\nNext: %s%s, then kelix loop%[3]s", planning.Folder, approveCommandLine(plan, ids), targetText(w.c))
		return exitNeedsOwner
	}
	_, err = steer.Approve(w.project, ids, "")
	return err
}
