package main

import (
	"context"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/git"
	"kelix/loop/event"
	"kelix/loop/project"
)

// reporter sends events to the journal and, unless quiet, to the terminal.
func reporter(location git.Location, p *project.Project, quiet bool) (report func(event.Event), done func()) {
	journal := storeAt(location).Journal(p.Branch.Name)
	if quiet {
		return journal.Record, journal.Close
	}
	progress := stderr.Progress()
	return func(e event.Event) {
			journal.Record(e)
			progress.Show(time.Now(), e)
		}, func() {
			journal.Close()
			progress.Close()
		}
}

// operation is one that runs agents or checks.
type operation[T any] func(context.Context, *project.Project, func(event.Event)) (T, error)

// withProgress opens the project for an operation, and shows its progress.
func withProgress[T any](c *cli.Context, do operation[T]) (result T, err error) {
	location, err := locate(c)
	if err != nil {
		return result, err
	}
	return withProgressAt(c, location, do)
}

// runWithProgress is withProgress for an operation of the loop that takes one argument.
func runWithProgress[A, T any](c *cli.Context, do func(context.Context, *project.Project, A, func(event.Event)) (T, error), argument A) (T, error) {
	return withProgress(c, func(ctx context.Context, p *project.Project, report func(event.Event)) (T, error) {
		return do(ctx, p, argument, report)
	})
}

func withProgressAt[T any](c *cli.Context, location git.Location, do operation[T]) (result T, err error) {
	p, err := openWithoutNotifySecrets(c, location)
	if err != nil {
		return result, err
	}
	report, done := reporter(location, p, c.Bool("quiet"))
	defer done()
	return do(interruptible(), p, report)
}
