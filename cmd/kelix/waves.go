package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/overview"
	"kelix/loop/project"
)

func wavesCommand() *cli.Command {
	return &cli.Command{
		Name:        "waves",
		Usage:       "show which tasks can run side by side",
		Description: describe("Groups the open tasks by what they wait for, and shows the longest chain, which no\nnumber of workers can shorten. It runs nothing.", "kelix waves"),
		Flags:       targetFlags(&cli.StringFlag{Name: "phase", Usage: "take only the phase `ID`"}),
		Before:      noArguments,
		Action: withProject(func(c *cli.Context, p *project.Project) error {
			forecast, err := overview.ForecastOf(p, c.String("phase"), 0)
			if err == nil {
				stdout.Waves(forecast, targetText(c))
			}
			return err
		}),
	}
}
