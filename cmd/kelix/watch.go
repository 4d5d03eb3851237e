package main

import (
	"errors"

	"github.com/urfave/cli/v2"
)

func watchCommand() *cli.Command {
	return &cli.Command{
		Name:        "watch",
		Usage:       "follow the run that is at work",
		Description: describe("Shows a run from its start until it ends, wherever it was started. Ctrl-C leaves the\nrun alone.", "kelix watch"),
		Before:      noArguments,
		Action:      runWatch,
	}
}

func runWatch(c *cli.Context) error {
	location, err := locate(c)
	if err != nil {
		return err
	}
	local := storeAt(location)
	if !local.Running() {
		stdout.Say("No run is at work; kelix log shows earlier ones.")
		return nil
	}
	progress := stdout.Progress()
	progress.Verbose = true
	err = local.Follow(interruptible(), progress.Show)
	progress.Close()
	if err != nil {
		if _, interrupted := errors.AsType[interrupt](err); interrupted {
			return codeOf(err)
		}
		return err
	}
	stdout.Say("The run has ended.")
	return nil
}
