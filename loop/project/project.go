// Package project reads all that is known of a project at one moment, and writes
// changes to its plan. Running, steering and reporting all stand on it.
package project

import (
	"cmp"
	"context"
	"errors"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/secret"
	"kelix/loop/site"
	"kelix/planning"
)

// Parts are the outside things that a project works with. A run's workers use them at the
// same time. A Repo that cannot be shared like that needs a method NewHandle() Repository,
// from which each worker then gets its own.
type Parts struct {
	Repo     Repository
	Checkout Checkout
	Store    Store
	Agent    site.Agent
	Shell    site.Shell
	Machine  Machine
	Secrets  secret.Set
	// Site returns where a worker runs: through a launcher, or with "" on this machine.
	Site func(ctx context.Context, launcher string, worker int) site.Site
	// Connect finds the forge and the token for it. It is needed only with a [forge] table.
	Connect func(config.Config) (Connection, error)
}

// Target overrides the config's branches and profile.
type Target struct {
	Base    string
	Branch  string
	Profile string
	// Here takes whatever is checked out, and no branch of the config's.
	Here bool
}

// Project is a repository with a plan, seen from one branch.
type Project struct {
	Parts
	target Target
	Branch *branch.Branch
	// Forge is the table by which the branch was opened, or else off.
	Forge config.Forge
}

// Open finds the project's branch. It changes nothing.
func Open(parts Parts, target Target) (*Project, error) {
	p := &Project{Parts: parts, target: target}
	c, err := p.ConfigAt(target.Base)
	if err != nil {
		return nil, err
	}
	if target.Here {
		c.Git.Base, c.Git.Branch = "", ""
	}
	return p, p.openBranch(c, cmp.Or(target.Base, c.Git.Base), cmp.Or(target.Branch, c.Git.Branch))
}

// Update reads the plan and writes the change that edit makes of it, again
// from the start if a save or a commit came in between.
func (p *Project) Update(edit func(*View) (branch.Change, error)) (*View, error) {
	const tries = 50
	unlock, err := p.Store.LockPlan()
	if err != nil {
		return nil, err
	}
	defer unlock()
	for range tries {
		p.Repo.MendCheckout(p.Branch.Name)
		v, err := p.Read()
		if err != nil {
			return nil, err
		}
		change, err := edit(v)
		if err = cmp.Or(err, refuseOversize(v.Files, v.With(change))); err == nil {
			err = p.Branch.Write(v.Snapshot, change)
		}
		if !errors.Is(err, branch.ErrMoved) {
			return v, err
		}
	}
	return nil, fault.New(fault.Later, "the plan keeps changing while kelix writes to it", "try again")
}

// Follow brings a review branch up to date with its base.
func (p *Project) Follow() error {
	unlock, err := p.Store.LockPlan()
	if err != nil {
		return err
	}
	defer unlock()
	if err = p.Branch.Follow(); errors.Is(err, branch.ErrMoved) {
		return fault.New(fault.Later, p.Branch.Name+" moved while its base was being merged", "try again")
	}
	return err
}

// Note changes the branch's ledger.
func (p *Project) Note(update func(*ledger.Ledger)) error {
	return p.Store.UpdateLedger(p.Branch.Name, update)
}

// NoteTask replaces a task's record there.
func (p *Project) NoteTask(task *planning.TaskStatus, record ledger.Task) error {
	return p.Note(func(l *ledger.Ledger) { l.Set(task, record) })
}
