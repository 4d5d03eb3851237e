package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

func phaseCommand() *cli.Command {
	return &cli.Command{
		Name:      "phase",
		Usage:     "add, insert or remove a phase",
		ArgsUsage: "add TITLE | insert AFTER TITLE | remove ID",
		Description: describe("No agent runs, and no other phase's ID changes. A removed phase goes to\n.kelix/archive/removed/ with its tasks; one with verified work is not removed.",
			`kelix phase add "Checkout"`, `kelix phase insert P1 "Urgent fixes"`, "kelix phase remove P3"),
		Flags:  targetFlags(),
		Action: withProject(runPhase),
	}
}

func runPhase(c *cli.Context, p *project.Project) error {
	after, args := "", c.Args().Tail()
	switch verb := c.Args().First(); {
	case verb == "remove" && len(args) == 1:
		id, tasks, err := steer.RemovePhase(p, args[0])
		if err == nil {
			stdout.Say("Moved phase %s to %s/, with %s.", id, planning.Path(planning.ArchiveFile(planning.Removed, "")), cmp.Or(planning.List(tasks), "no task"))
		}
		return err
	case verb == "insert" && len(args) > 1 && args[0] != "":
		after, args = args[0], args[1:]
	case verb != "add":
		return misuse(c, "phase takes "+c.Command.ArgsUsage)
	}
	if argumentText(args) == "" {
		return misuse(c, "the phase needs a title")
	}
	id, err := steer.AddPhase(p, argumentText(args), after)
	if err == nil {
		stdout.Say("Added phase %s.\nNext: %s%s", id, planning.Command("plan --phase", id), targetText(c))
	}
	return err
}
