package check

import (
	"slices"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
)

// Ledger remembers the checks that have failed.
type Ledger interface {
	Read() (ledger.Ledger, error)
	Note(update func(*ledger.Ledger)) error
}

// watchFlaky remembers a check that failed, and reports one that has failed on
// the code that it now passes.
func (c Checker) watchFlaky(settings config.Config, tree string, ran *Command) error {
	const remembered = 40
	isRed := !ran.Passed()
	known, err := c.Ledger.Read()
	if err != nil || ran.Exit.CannotRun() || ran.Exit.Denied != "" || !isRed && len(known.Red) == 0 {
		return err
	}
	code, err := c.Repo.Code(tree)
	key := project.KeyOfChecks(settings, code, ran.Text)
	if err != nil || isRed == slices.Contains(known.Red, key) {
		return err
	}
	if isRed {
		return c.Ledger.Note(func(l *ledger.Ledger) { l.Red = append(l.Red[max(0, len(l.Red)-remembered):], key) })
	}
	shown := c.Shell.Log.Line(ran.Text, longestCommand)
	ran.Flaky = shown
	c.Shell.Log.Report(event.Flaky{Command: shown})
	return c.Ledger.Note(func(l *ledger.Ledger) {
		l.Red = slices.DeleteFunc(l.Red, func(other string) bool { return other == key })
		if !slices.Contains(l.Flaky, shown) {
			l.Flaky = append(l.Flaky, shown)
		}
	})
}
