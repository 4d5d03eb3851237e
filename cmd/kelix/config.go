package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/loop/project"
	"kelix/loop/steer"
)

func configCommand() *cli.Command {
	return &cli.Command{
		Name:      "config",
		Usage:     "show the settings in effect, or set one",
		ArgsUsage: "[set KEY VALUE]",
		Description: describe("Prints every setting with the defaults, the roles and the profile applied. set changes\none key in kelix.toml and keeps its comments; a value may be TOML or plain text.",
			"kelix config --profile cheap", "kelix config set budget.per_day_usd 20", `kelix config set agent.fallback '["codex"]'`),
		Flags:  targetFlags(boolFlag("profiles", "only print the names of the profiles, one a line")),
		Action: withProject(runConfig),
	}
}

func runConfig(c *cli.Context, p *project.Project) error {
	switch args := c.Args().Slice(); {
	case len(args) == 0 && c.Bool("profiles"):
		settings, err := p.Config()
		for _, name := range settings.Profiles() {
			stdout.Say("%s", name)
		}
		return err
	case len(args) == 0:
		settings, err := p.Config()
		if err == nil {
			stdout.Say("%s", strings.TrimSpace(secrets.Scrub(settings.String())))
		}
		return err
	case len(args) == 3 && args[0] == "set":
		return setConfig(p, args[1], args[2])
	}
	return misuse(c, "config takes nothing, or set KEY VALUE")
}

func setConfig(p *project.Project, key, value string) error {
	file, err := steer.SetConfig(p, key, value)
	if err != nil {
		return err
	}
	stdout.Say("Set %s in %s.", key, file)
	if settings, err := p.Config(); err == nil && key == "agent.adapter" && value != "cmd" && settings.Agent.Command != "" {
		stdout.Say(`[agent] command still replaces that preset's line; kelix config set agent.command "" drops it.`)
	}
	return nil
}
