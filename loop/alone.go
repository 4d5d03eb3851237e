package loop

import (
	"context"
	"errors"

	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/site"
)

// alone does one of the owner's operations that runs agents or checks, and so
// needs the run's lock.
func alone(ctx context.Context, p *project.Project, report func(event.Event), operation func(*runner, *project.View) error) error {
	r, release, err := begin(ctx, p, 1, report)
	if err != nil {
		return err
	}
	defer release()
	if _, err := r.Config(); err != nil {
		return err
	}
	if err := r.Branch.Writable(); err != nil {
		return err
	}
	if err := r.Follow(); err != nil {
		return err
	}
	for again := true; again; {
		v, readErr := r.Read()
		if readErr != nil {
			return readErr
		}
		err = operation(r, v)
		_, again = errors.AsType[*site.LostError](err)
		if err = r.bear(err); err != nil {
			break
		}
	}
	if _, ok := errors.AsType[halt](err); ok {
		return fault.New(fault.Owner, "the run's budget is spent before anything came of it", "raise [budget] per_run_usd")
	}
	return err
}

// rejoin is for an operation that must act on what other clones have published
// too. It returns the view after that.
func (r *runner) rejoin() (*project.View, error) {
	if err := r.connect(); err != nil {
		return nil, err
	}
	if err := r.Follow(); err != nil {
		return nil, err
	}
	if err := r.exchange(); err != nil {
		return nil, err
	}
	return r.Read()
}
