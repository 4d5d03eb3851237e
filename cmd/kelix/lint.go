package main

import (
	"github.com/urfave/cli/v2"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

func lintCommand() *cli.Command {
	return &cli.Command{
		Name:        "lint",
		Usage:       "show what is wrong with the plan or the config",
		Description: describe("Names each problem with its file, its line and the fix. Exits 2 if any is an error.\nIt runs nothing.", "kelix lint"),
		Flags:       targetFlags(),
		Before:      noArguments,
		Action:      withProject(runLint),
	}
}

func runLint(_ *cli.Context, p *project.Project) error {
	problems, err := overview.Lint(p)
	if err != nil {
		return err
	}
	stdout.Problems(problems)
	if len(planning.Errors(problems)) > 0 {
		return exitSetup
	}
	return nil
}
