package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/detached"
	"kelix/adapters/git"
	"kelix/adapters/terminal"
	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/planning"
)

func statuslineCommand() *cli.Command {
	return &cli.Command{
		Name:  "statusline",
		Usage: "print one line for a status bar or a prompt",
		Description: describe("Shows the phase, tasks done, the current task, what needs you, the running agent's context\nand today's cost. It runs none of the project's commands, reads no input, and prints nothing outside a project.",
			"kelix statusline"),
		Flags:  targetFlags(),
		Before: noArguments,
		Action: runStatusline,
	}
}

func runStatusline(c *cli.Context) error {
	const timeout = time.Second
	line, found := make(chan string, 1), make(chan git.Location, 1)
	go func() { line <- statusLine(c, found) }()
	select {
	case text := <-line:
		if text != "" {
			stdout.Say("%s", text)
		}
	case <-time.After(timeout):
		if len(found) > 0 { // the first reading of a long history would never get to its end
			location := <-found
			detached.Seldom(location.Root, storeAt(location), append([]string{"status"}, targetArguments(c)...))
		}
	}
	return nil
}

func statusLine(c *cli.Context, found chan<- git.Location) string {
	location, err := locate(c)
	if err != nil {
		return ""
	}
	if _, err := os.Stat(filepath.Join(location.Root, planning.Folder)); err != nil && len(targetArguments(c)) == 0 {
		return "" // before any history is read
	}
	found <- location
	p, err := open(c, location)
	if err != nil {
		return ""
	}
	status, err := overview.StatusOf(p)
	switch {
	case fault.Is(err, fault.Owner):
		return "kelix needs you: see kelix lint"
	case err != nil:
		return ""
	case status.Running:
		return terminal.StatusLine(status, storeAt(location).ContextUsed())
	}
	return terminal.StatusLine(status, 0)
}
