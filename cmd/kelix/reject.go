package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/project"
	"kelix/loop/steer"
)

func rejectCommand() *cli.Command {
	return &cli.Command{
		Name:        "reject",
		Usage:       "send a held change back, with your reason",
		ArgsUsage:   "ID WHY",
		Description: describe("The next attempt starts from that change and is told why. It costs no attempt. A task\nthat has landed is reopened with the reason. A WHY of - is read from standard input.", `kelix reject T2 "keep the old endpoint working"`, "kelix reject T2 - < review.txt"),
		Flags:       targetFlags(changeFlag()),
		Before:      ownerOnly,
		Action: withProject(func(c *cli.Context, p *project.Project) error {
			why, err := ownersWords(c)
			if err != nil {
				return err
			}
			if why == "" {
				return misuse(c, "reject needs a task's ID and your reason")
			}
			id, err := steer.Reject(p, c.Args().First(), why, c.String("change"))
			if err == nil {
				stdout.Say("Sent %s back.\nNext: kelix loop%s", id, targetText(c))
			}
			return err
		}),
	}
}
