package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"kelix/adapters/detached"
	"kelix/adapters/machine"
	"kelix/adapters/mcp"
	"kelix/adapters/scaffold"
	"kelix/loop/project"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name:        "mcp",
		Usage:       "let an interactive agent steer the project, as an MCP server on stdio",
		Description: describe("No tool marks work done, lowers a review level or releases a held change.", "claude mcp add kelix -- kelix mcp"),
		Flags:       targetFlags(),
		Before:      noArguments,
		Action:      runMCP,
	}
}

func runMCP(c *cli.Context) error {
	return mcp.Server{
		Version: versionText(),
		Open: func() (*project.Project, error) {
			_, p, err := locateAndOpen(c)
			return p, err
		},
		Start: func(args []string) (detached.Run, error) {
			defer machine.Announce("mcp", versionText())()
			location, err := locate(c)
			if err != nil {
				return detached.Run{}, err
			}
			return detached.Start(location.Root, storeAt(location), slices.Concat([]string{"loop"}, targetArguments(c), args))
		},
		OwnerOnly: func() error { return ownerOnly(c) },
		Recognise: func(checks []string) []string {
			location, err := locate(c)
			if err != nil {
				return nil // Open has said so
			}
			return scaffold.Runners(location.Root, checks)
		},
	}.Serve(interruptible())
}
