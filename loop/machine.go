package loop

import (
	"cmp"
	"context"
	"errors"

	"kelix/internal/shortage"
	"kelix/loop/fault"
	"kelix/loop/project"
)

// A task that never fits its budget, or that fills the disk itself, must not run for ever.
const mostCutOffs = 3

// acquit returns an attempt's outcome, with a failure on a full or read-only
// disk, or for want of processes, made the machine's. A candidate is then kept
// for the next run.
func (a *attempt) acquit(outcome error) error {
	failed, ok := errors.AsType[*failure](outcome)
	if !ok || failed.free {
		return outcome
	}
	noRoom := cmp.Or(a.Machine.Room(), failed.fault)
	// The work itself may have used up the processes, so this is free only a few times.
	if noFork := shortage.OfShell(failed.output); noRoom == nil && noFork != nil && a.record.CutOff < mostCutOffs {
		if noRoom = noFork; a.record.Candidate != nil {
			a.record.CutOff++
		}
	}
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

// explain names the disk or the shortage that is behind an error which nothing else accounts for.
func explain(ctx context.Context, machine project.Machine, err error) error {
	if short := shortage.Of(err); short != nil {
		return short
	}
	if _, isKnown := errors.AsType[*fault.Error](err); err == nil || isKnown || ctx.Err() != nil {
		return err
	}
	return cmp.Or(machine.Room(), err)
}
