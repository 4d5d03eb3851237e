package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/adapters/forge"
	"kelix/adapters/git"
	"kelix/adapters/report"
	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/markdown"
)

func prCommand() *cli.Command {
	return &cli.Command{
		Name:  "pr",
		Usage: "print or open a pull request, with the evidence",
		Description: describe("Prints a title, an empty line and a body, for all that the review branch adds to its base.\n--create pushes that branch, and opens or updates the request through gh or glab.",
			"kelix pr --phase P1", "kelix pr --branch kelix/work --create"),
		Flags: targetFlags(
			&cli.StringFlag{Name: "phase", Usage: "present only the phase `ID`"},
			boolFlag("create", "push the review branch, and open or update its request"),
			&cli.StringFlag{Name: "forge", Usage: "use `PROGRAM`: gh or glab", DefaultText: "by the remote's address"},
		),
		Before: noArguments,
		Action: runPR,
	}
}

func runPR(c *cli.Context) error {
	const longestBody = 55_000 // GitHub takes 65,536 characters, the owner's own among them
	location, p, err := locateAndOpen(c)
	if err != nil {
		return err
	}
	s, err := overview.SubmissionOf(p, c.String("phase"))
	if err != nil {
		return err
	}
	request := forge.Request{
		Branch: s.Branch, Base: s.Base, Title: markdown.Inert(secrets.Scrub(s.Title)), Body: report.OfSubmission(s).Scrubbed(secrets.Scrub).Markdown(longestBody),
	}
	if !c.Bool("create") {
		stdout.Say("%s\n\n%s", request.Title, strings.Join(request.Body, "\n"))
		return nil
	}
	if s.Branch == s.Base {
		return fault.New(fault.Setup, "this work is on "+s.Base+" itself, so there is nothing to merge", "name the review branch with --branch or [git] branch")
	}
	if err := ownerOnly(c); err != nil {
		return err
	}
	settings, err := p.Config()
	if err != nil {
		return err
	}
	return openPullRequest(c, location, settings.Git.Remote, request)
}

func openPullRequest(c *cli.Context, location git.Location, remote string, request forge.Request) error {
	repo := git.Open(location, "")
	remote, address, err := repo.PushTarget(remote, request.Branch)
	if err != nil {
		return err
	}
	chosen, err := forge.Choose(c.String("forge"), address)
	if err != nil {
		return err
	}
	if err := repo.PushForReview(remote, request.Branch); err != nil {
		return err
	}
	url, isNew, err := chosen.Offer(location.Root, request)
	if err == nil && isNew {
		stdout.Say("Pushed %s to %s, and opened %s", request.Branch, remote, url)
	} else if err == nil {
		stdout.Say("Pushed %s to %s, and updated %s", request.Branch, remote, url)
	}
	return err
}
