package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"kelix/adapters/git"
	"kelix/loop"
	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/project"
)

func judgeRequest(c *cli.Context, p *project.Project, change loop.Proving, tip string) error {
	request := loop.PullRequest{Proving: change, Tip: tip, ProjectAt: func(commit string) (*project.Project, error) {
		parts, repo := p.Parts, repoAt{repoOf(p), commit}
		parts.Repo, parts.Checkout = repo, checkoutAt{p.Checkout, repo, tip}
		return project.Open(parts, project.Target{Here: true})
	}}
	judgement, err := whileProving(func(report func(event.Event)) (loop.Judgement, error) {
		return loop.JudgeRequest(interruptible(), p, request, report)
	})
	switch {
	case errors.Is(err, loop.ErrNoChecks):
		return noChecks(p)
	case err != nil:
		return err
	case c.Bool("json"):
		err = printJSON(judgement)
	default:
		stdout.Judgement(judgement)
	}
	if err == nil && !judgement.Passed {
		return exitNeedsOwner
	}
	return err
}

// repoAt is a repository as it would be with its HEAD detached at a commit. It is only for reading.
type repoAt struct {
	*git.Repo
	commit string
}

func (r repoAt) CheckedOut() (string, error) { return "", nil }

func (r repoAt) Tip(name string) (string, error) {
	if name == "HEAD" {
		return r.commit, nil
	}
	return r.Repo.Tip(name)
}

// checkoutAt has that commit's plan, and the base's config, so that a request cannot choose how it is read.
type checkoutAt struct {
	project.Checkout
	repo repoAt
	base string
}

func (c checkoutAt) Read() (branch.Files, error) { return c.repo.PlanFiles(c.repo.commit) }

func (c checkoutAt) File(path string) (string, bool, error) { return c.repo.File(c.base, path) }
