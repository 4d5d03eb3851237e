package steer

import (
	"kelix/loop/ledger"
	"kelix/loop/project"
)

// Stop asks any run, now or later, to stop after its current iteration. It
// reports whether one is at work.
func Stop(p *project.Project) (running bool, err error) {
	return p.Store.Running(), p.Checkout.SetStopped(true)
}

// Resume undoes Stop, closes the circuit breaker, forgets the agents' limits,
// and lets a gate's failed checks, the planner and a reviewer run again.
func Resume(p *project.Project) error {
	if err := p.Checkout.SetStopped(false); err != nil {
		return err
	}
	if err := p.Store.UpdateAccount(func(a *ledger.Account) { a.Limits = nil }); err != nil {
		return err
	}
	return p.Note((*ledger.Ledger).Resume)
}
