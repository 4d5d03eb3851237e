package main

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/adapters/report"
	"kelix/loop"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/secret"
	"kelix/loop/steer"
	"kelix/planning"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:        "status",
		Usage:       "show where things stand",
		Description: describe("Shows progress per phase, the next tasks, and what needs the owner. It runs\nnothing.", "kelix status", "kelix status --json --branch nightly", "kelix status --write CLAUDE.md"),
		Flags:       targetFlags(boolFlag("json", "print every task and phase as JSON"), &cli.StringFlag{Name: "write", Usage: "keep a summary between markers in the Markdown `FILE`"}),
		Before:      noArguments,
		Action:      withProject(runStatus),
	}
}

func runStatus(c *cli.Context, p *project.Project) error {
	status, err := overview.StatusOf(p)
	if err != nil {
		return err
	}
	warnIfShallow(status.Shallow)
	warnIfUndelivered(c, p)
	switch {
	case c.IsSet("write"):
		return writeStatus(c, p, status)
	case c.Bool("json"):
		return printJSON(status)
	}
	stdout.Status(status, targetText(c))
	return nil
}

func printJSON[T overview.Status | overview.Report | loop.Discussion | overview.Proposals | planning.Proof | loop.Judgement | versionReport](value T) error {
	secret.ScrubAll(secrets, &value)
	encoder := json.NewEncoder(output)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func writeStatus(c *cli.Context, p *project.Project, status overview.Status) error {
	location, err := locate(c)
	if err != nil {
		return err
	}
	file := c.String("write")
	if !filepath.IsAbs(file) {
		file = filepath.Join(folder(c), file)
	}
	dir, err := filepath.Abs(filepath.Dir(file))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		file, err = filepath.Rel(location.Root, filepath.Join(dir, filepath.Base(file)))
	}
	if err != nil || !filepath.IsLocal(file) || !strings.HasPrefix(strings.ToLower(filepath.Ext(file)), ".md") || strings.HasPrefix(file, planning.Folder+"/") {
		return misuse(c, "--write takes a Markdown file of this repository, such as CLAUDE.md or AGENTS.md")
	}
	changed, err := steer.KeepBlock(p, file, report.OfStatus(status, targetText(c)).Scrubbed(secrets.Scrub).Markdown(0))
	if err == nil && changed {
		stdout.Say("Updated the kelix block in %s.", file)
	} else if err == nil {
		stdout.Say("The kelix block in %s is up to date.", file)
	}
	return err
}

func warnIfShallow(shallow bool) {
	if shallow {
		stderr.Say("kelix: %s", overview.ShallowNotice)
	}
}
