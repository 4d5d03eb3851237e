package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

func debugCommand() *cli.Command {
	return &cli.Command{
		Name:        "debug",
		Usage:       "have an agent find the cause of a symptom, and propose a fix",
		ArgsUsage:   "SYMPTOM",
		Description: describe("The debugger works on what is committed, and changes no code.", `kelix debug "the total is off by a cent"`),
		Flags:       targetFlags(),
		Action:      runDebug,
	}
}

func runDebug(c *cli.Context) error {
	symptom := argumentText(c.Args().Slice())
	if symptom == "" {
		return misuse(c, "debug needs a symptom")
	}
	var found ledger.Diagnosis
	id, err := withProgress(c, func(ctx context.Context, p *project.Project, report func(event.Event)) (id string, err error) {
		found, id, err = loop.Debug(ctx, p, symptom, report)
		return id, err
	})
	if found != (ledger.Diagnosis{}) {
		stdout.Diagnosis(found)
	}
	if err == nil {
		stdout.Say("Proposed %s to mend it.\nNext: %s%s", id, planning.Command("approve", id), targetText(c))
	}
	return err
}
