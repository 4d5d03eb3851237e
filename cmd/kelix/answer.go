package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/project"
	"kelix/loop/steer"
)

func answerCommand() *cli.Command {
	return &cli.Command{
		Name:        "answer",
		Usage:       "answer an agent's question",
		ArgsUsage:   "ID TEXT",
		Description: describe("Adds an answer: note to a blocked task and makes it ready, as typing that note does.", `kelix answer T2 "prices include tax"`),
		Flags:       targetFlags(),
		Before:      ownerOnly,
		Action: withProject(func(c *cli.Context, p *project.Project) error {
			answer := argumentText(c.Args().Tail())
			if answer == "" {
				return misuse(c, "answer needs a task's ID and your answer")
			}
			id, err := steer.Answer(p, c.Args().First(), answer)
			if err == nil {
				stdout.Say("Answered %s.\nNext: kelix loop%s", id, targetText(c))
			}
			return err
		}),
	}
}
