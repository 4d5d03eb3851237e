package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/report"
	"kelix/loop/overview"
	"kelix/loop/project"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:  "report",
		Usage: "show what needs you, which changes to read, and what was spent",
		Description: describe("Ranks what has landed by risk, each with its reasons. The other formats also trace each\nrequirement to its tests and commits, and html has the diffs. It runs and changes nothing.",
			"kelix report", "kelix report --since 7d --format html > week.html"),
		Flags: targetFlags(
			&cli.StringFlag{Name: "since", Value: "24h", Usage: "cover the last `SPAN`, or from a date on"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "write `FORMAT`: text, md, json or html"},
		),
		Before: noArguments,
		Action: withProject(runReport),
	}
}

func runReport(c *cli.Context, p *project.Project) error {
	since, err := report.Since(c.String("since"), time.Now())
	if err != nil {
		return err
	}
	r, err := overview.ReportOf(p, since)
	if err != nil {
		return err
	}
	switch page := report.Of(r, targetText(c)); c.String("format") {
	case "text":
		stdout.Report(page)
	case "md":
		stdout.Say("%s", strings.Join(page.Markdown(0), "\n"))
	case "json":
		return printJSON(r)
	case "html":
		diffs, err := overview.DiffsOf(p, report.DiffTasks(r)...)
		if err != nil {
			return err
		}
		return page.WithDiffs(diffs).HTML(output)
	default:
		return misuse(c, fmt.Sprintf("unknown format %q: use text, md, json or html", c.String("format")))
	}
	return nil
}
