package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/adapters/forge"
	"kelix/adapters/git"
	"kelix/adapters/report"
	"kelix/loop"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/markdown"
)

func prCommand() *cli.Command {
	return &cli.Command{
		Name:  "pr",
		Usage: "print or open a pull request, with the evidence",
		Description: describe("Prints a title, an empty line and a body, for all that the review branch adds to its base.\n--create pushes that branch, and opens or updates the request on GitHub, GitLab or Gitea.",
			"kelix pr --phase P1", "kelix pr --branch kelix/work --create"),
		Flags: targetFlags(
			&cli.StringFlag{Name: "phase", Usage: "present only the phase `ID`"},
			boolFlag("create", "push the review branch, and open or update its request"),
			&cli.StringFlag{Name: "forge", Usage: "the forge's `KIND`: gitea, github (or gh) or gitlab (or glab)", DefaultText: "by the remote's address"},
			&cli.StringFlag{Name: "repo", Usage: "open the request in `OWNER/NAME`, of which the remote is a fork"},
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
	if p.Forge.IsOn && (c.Bool("create") || c.String("phase") == "") {
		return showRequests(c, p)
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
	return openPullRequest(c, location, settings, request)
}

// showRequests is for a project whose runs open the requests themselves. --create opens any that a run has left.
func showRequests(c *cli.Context, p *project.Project) (err error) {
	var status overview.Status
	if !c.Bool("create") {
		status, err = overview.StatusOf(p)
	} else if err = ownerOnly(c); err == nil {
		status.Requests, err = withProgress(c, loop.Offer)
	}
	if err == nil {
		stdout.Requests(status.Requests)
	}
	return err
}

func openPullRequest(c *cli.Context, location git.Location, settings config.Config, request forge.Request) error {
	repo := git.Open(location, "")
	remote, address, err := repo.PushTarget(settings.SharedRemote(), request.Branch)
	if err != nil {
		return err
	}
	offer, err := chooseOffer(c, settings.Forge, location.Root, address)
	if err != nil {
		return err
	}
	if err := repo.PushForReview(remote, request.Branch); err != nil {
		return err
	}
	url, isNew, err := offer(request)
	if err == nil && isNew {
		stdout.Say("Pushed %s to %s, and opened %s", request.Branch, remote, url)
	} else if err == nil {
		stdout.Say("Pushed %s to %s, and updated %s", request.Branch, remote, url)
	}
	return err
}

// chooseOffer returns what opens or updates a request. That is gh or glab only for a plain
// request, if kelix itself finds no server or no token.
func chooseOffer(c *cli.Context, settings config.Forge, root, address string) (func(forge.Request) (url string, isNew bool, err error), error) {
	kind, isKnown := map[string]string{"": "", "gh": "github", "github": "github", "glab": "gitlab", "gitlab": "gitlab", "gitea": "gitea"}[c.String("forge")]
	if !isKnown {
		return nil, fault.New(fault.Setup, fmt.Sprintf("unknown forge %q", c.String("forge")), "use gitea, github or gitlab")
	}
	settings.Kind, settings.Repo = cmp.Or(kind, settings.Kind), cmp.Or(c.String("repo"), settings.Repo)
	connection, err := forge.Open(settings, address)
	if err == nil {
		return func(r forge.Request) (string, bool, error) { return connection.Offer(interruptible(), r) }, nil
	}
	kind = cmp.Or(kind, strings.ToLower(forge.NameOf(address)))
	if settings.IsOn || settings.Repo != "" || kind == "gitea" {
		return nil, err
	}
	program, missing := forge.Choose(map[string]string{"github": "gh", "gitlab": "glab"}[kind], address)
	if missing != nil && kind != "" {
		return nil, err
	}
	return func(r forge.Request) (string, bool, error) { return program.Offer(root, r) }, missing
}
