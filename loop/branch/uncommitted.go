package branch

import "errors"

// written is the runner's uncommitted change to a file of the checkout.
type written struct{ before, after string }

func (b *Branch) noteWritten(name, before, after string) {
	if last, ok := b.written[name]; ok && last.after == before {
		before = last.before
	}
	b.written[name] = written{before, after}
}

// removeUncommittedWrites undoes the ticks and STATE.md that the owner carried along when
// they switched branch in mid-run, where they would block the way back. What
// the owner has edited or committed since is theirs.
func (b *Branch) removeUncommittedWrites() error {
	if len(b.written) == 0 {
		return nil
	}
	defer clear(b.written)
	tip, err := b.repo.Tip(detached)
	if err != nil {
		return err
	}
	committed, err := b.repo.PlanFiles(tip)
	for name, change := range b.written {
		if err == nil && committed[name].Text != change.after {
			if err = b.folder.Replace(name, change.after, change.before); errors.Is(err, ErrMoved) {
				err = nil
			}
		}
	}
	return err
}
