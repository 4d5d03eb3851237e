package loop

import (
	"cmp"
	"context"
	"errors"

	"kelix/loop/fault"
	"kelix/loop/project"
)

// A task that never fits its budget, or that fills the disk itself, must not run for ever.
const mostCutOffs = 3

// acquit returns an attempt's outcome, with a failure on a full or read-only
// disk made the machine's. A candidate is then kept for the next run.
func (a *attempt) acquit(outcome error) error {
	failed, ok := errors.AsType[*failure](outcome)
	if !ok || failed.free {
		return outcome
	}
	noRoom := cmp.Or(a.Machine.Room(), failed.fault)
	switch {
	case noRoom == nil:
		return outcome
	case a.record.Candidate != nil:
		return noRoom
	}
	a.record.CutOff++
	failed.free, failed.fault = a.record.CutOff <= mostCutOffs, noRoom
	return failed
}

// explain names the disk that is behind an error which nothing else accounts for.
func explain(ctx context.Context, machine project.Machine, err error) error {
	if _, isKnown := errors.AsType[*fault.Error](err); err == nil || isKnown || ctx.Err() != nil {
		return err
	}
	return cmp.Or(machine.Room(), err)
}
