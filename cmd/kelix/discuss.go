package main

import (
	"cmp"
	"os"

	"github.com/urfave/cli/v2"

	"kelix/loop"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

func discussCommand() *cli.Command {
	return &cli.Command{
		Name:      "discuss",
		Usage:     "settle a phase's open decisions before it is built",
		ArgsUsage: "PHASE",
		Description: describe("An agent lists the open decisions, each with options and a recommendation. On a terminal\nyou are asked; otherwise the questions wait in the phase's CONTEXT.md for you to fill in.",
			"kelix discuss P2", "kelix discuss P2 --assumptions"),
		Flags: targetFlags(
			boolFlag("assumptions", "only print what the agent would assume"), boolFlag("json", "ask nothing, and print the open decisions as JSON"),
			&cli.StringFlag{Name: "question", Usage: "call no agent, and answer the open question `TEXT`"},
			&cli.StringFlag{Name: "answer", Usage: "the `TEXT` of that answer"},
		),
		Action: withProject(runDiscuss),
	}
}

func runDiscuss(c *cli.Context, p *project.Project) error {
	if c.NArg() != 1 {
		return misuse(c, "discuss takes one phase")
	}
	if c.IsSet("question") || c.IsSet("answer") {
		return answerDecision(c, p)
	}
	discussion, err := runWithProgress(c, loop.Discuss, loop.Request{Phase: c.Args().First()})
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return printDiscussion(c, p, discussion)
	case len(discussion.Decisions) == 0 && discussion.Prose == "":
		stdout.Say("The agent finds nothing open in phase %s.", discussion.Phase)
		return nil
	case c.Bool("assumptions"):
		stdout.Assumptions(discussion)
		return nil
	}
	// The questions are paid for, so they are saved before anyone can walk away.
	file, err := loop.Decide(p, discussion)
	if err != nil {
		return err
	}
	dialogue := stderr.Dialogue(os.Stdin)
	if dialogue == nil || len(discussion.Decisions) == 0 {
		stdout.Assumptions(discussion)
		stdout.Say("Fill in your answers in %s; where you give none, the above holds.", file)
		return nil
	}
	askErr := dialogue.Decide(interruptible(), discussion.Decisions)
	if _, err := loop.Decide(p, discussion); err != nil || askErr != nil {
		return cmp.Or(err, askErr)
	}
	stdout.Say("Your answers are in %s.\nNext: %s%s", file, planning.Command("plan --phase", discussion.Phase), targetText(c))
	return nil
}

func printDiscussion(c *cli.Context, p *project.Project, discussion loop.Discussion) error {
	if !c.Bool("assumptions") && (len(discussion.Decisions) > 0 || discussion.Prose != "") {
		if _, err := loop.Decide(p, discussion); err != nil {
			return err
		}
	}
	discussion.Decisions = append([]planning.Decision{}, discussion.Decisions...)
	return printJSON(discussion)
}

func answerDecision(c *cli.Context, p *project.Project) error {
	decision := planning.Decision{Question: c.String("question"), Answer: argumentText([]string{c.String("answer")})}
	if decision.Question == "" || decision.Answer == "" {
		return misuse(c, "--question and --answer go together, and each needs a text")
	}
	if err := ownerOnly(c); err != nil {
		return err
	}
	file, err := steer.AnswerDecision(p, c.Args().First(), decision)
	if err == nil {
		stdout.Say("Your answer is in %s.", file)
	}
	return err
}
