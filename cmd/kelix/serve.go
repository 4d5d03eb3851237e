package main

import (
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"kelix/adapters/agent"
	"kelix/adapters/git"
	"kelix/adapters/machine"
	"kelix/adapters/web"
	"kelix/loop/config"
	"kelix/loop/project"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "show a dashboard in the browser",
		Description: describe("Prints a URL and serves the dashboard there until Ctrl-C. It follows any run, and starts\nnone. Whoever has the URL can steer the project, so keep it to yourself.",
			"kelix serve", "kelix serve --addr 127.0.0.1:7420 --branch nightly"),
		Flags:  targetFlags(&cli.StringFlag{Name: "addr", Value: "127.0.0.1:0", Usage: "listen on the loopback `ADDRESS`; port 0 takes a free one"}),
		Before: noArguments,
		Action: runServe,
	}
}

func runServe(c *cli.Context) error {
	location, p, err := locateAndOpen(c)
	if err != nil {
		return err
	}
	if _, err := p.Plan(); codeOf(err) == exitSetup { // a flawed plan is for the page to show
		return err
	}
	listener, err := web.Listen(c.String("addr"))
	if err != nil {
		return err
	}
	defer machine.Announce("serve", versionText())()
	ctx := interruptible()
	dashboard := web.New(ctx, dashboardParts(c, location))
	stdout.Say("http://%s%s", listener.Addr(), dashboard.Path())
	stderr.Say("Open that in a browser. Ctrl-C ends the dashboard, and leaves any run alone.")
	if err = dashboard.Serve(ctx, listener); ctx.Err() != nil {
		return codeOf(err)
	}
	return err
}

func dashboardParts(c *cli.Context, location git.Location) web.Parts {
	settings := []string{filepath.Join(location.GitDir, "HEAD"), filepath.Join(location.CommonDir, "config")}
	for _, file := range config.Files {
		settings = append(settings, filepath.Join(location.Root, file))
	}
	return web.Parts{
		Name: filepath.Base(location.Root), Flags: targetText(c), Settings: settings, Runs: storeAt(location), Secrets: secrets,
		ForAgent: os.Getenv(agent.RoleVariable) != "",
		Open:     func() (*project.Project, error) { return open(c, location) },
	}
}
