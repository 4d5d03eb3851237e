package preflight

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/guard"
	"kelix/loop/internal/check"
	"kelix/loop/project"
	"kelix/loop/shell"
)

// Missing infers why checks that pass for the owner fail in a clean copy. It runs nothing in the checkout.
type Missing struct {
	Checkout interface {
		File(path string) (text string, found bool, err error)
	}
	Repo interface {
		Tracks(treeish, path string) (bool, error)
		File(treeish, path string) (text string, found bool, err error)
	}
	Worktree string // where the command ran
}

// Fault returns one if a failure on the tip is for want of something that only the owner's checkout
// has, or if the set-up fails or a program is missing. Otherwise the tip is really red.
func (m Missing) Fault(v *project.View, failed *check.Command) error {
	if err := m.Lack(v, failed); err != nil {
		return err
	}
	isToBeWritten := slices.ContainsFunc(shell.Scripts(failed.Text), func(script string) bool { return !m.on(v, failed).isInCopy(script) })
	if failed.IsSetup() || failed.Exit.CannotRun() && !isToBeWritten {
		return tipFault(failed, " on the tip", failed.Hint())
	}
	return nil
}

// Lack returns a fault only where it can name what is missing.
func (m Missing) Lack(v *project.View, failed *check.Command) error {
	s := m.on(v, failed)
	for _, find := range []func() lack{s.pathInError, s.installedPackage, s.variable, s.pathInCommand} {
		if found := find(); found.what != "" {
			return tipFault(failed, " in a clean copy, which lacks "+found.what, found.hint)
		}
	}
	return nil
}

func tipFault(failed *check.Command, where, hint string) error {
	return fault.New(fault.Setup, failed.Reason+where, hint+"; no agent was called").With(failed.Output)
}

// lack is what a clean copy is missing, and how to give it that. Its zero value is nothing.
type lack struct{ what, hint string }

// search is for the cause of one failure. To find a wrong one would keep a task from
// mending a red tip, so each of its ways asks for more than a name that fits.
type search struct {
	Missing
	view   *project.View
	failed *check.Command
	output string // with paths from the worktree
}

// mostClues bounds how many lines of an error, and words of a line, are followed up.
const mostClues = 20

func (m Missing) on(v *project.View, failed *check.Command) search {
	return search{m, v, failed, strings.ReplaceAll(failed.Output, m.Worktree+"/", "")}
}

// glob is beyond the project's ports, so a checkout may lack it.
func (s search) glob(patterns ...string) (paths []string) {
	if checkout, ok := s.Checkout.(interface{ Glob(pattern string) []string }); ok {
		for _, pattern := range patterns {
			paths = append(paths, checkout.Glob(pattern)...)
		}
	}
	return paths
}

func (s search) isInCopy(file string) bool {
	tracked, _ := s.Repo.Tracks(s.view.Tip, file) // a path outside the repository is in no tree
	return tracked || guard.MatchesFromRoot(s.view.Config.Git.Copy, file)
}

// anywhere returns what fits a pattern in the checkout: at its top, or in one of the project's
// upper folders, to which a check may have changed.
func (s search) anywhere(pattern string) []string {
	paths := s.glob(pattern)
	for depth := 1; depth <= 2; depth++ {
		paths = append(paths, slices.DeleteFunc(s.glob(strings.Repeat("*/", depth)+pattern), func(file string) bool {
			parts := strings.Split(file, "/")
			return len(parts) <= depth || !s.isInCopy(strings.Join(parts[:depth], "/"))
		})...)
	}
	return paths
}

func (s search) committed(files ...string) (text string) {
	for _, file := range files {
		more, _, _ := s.Repo.File(s.view.Tip, file) // what cannot be read names nothing
		text += "\n" + more
	}
	return text
}

func (s search) ownersFile(file string) lack {
	list := strings.ReplaceAll(fmt.Sprintf("%q", append(slices.Clone(s.view.Config.Git.Copy), file)), `" "`, `", "`)
	return lack{"your " + file, "commit it, have [verify] setup make it, or lend it to the copies with copy = " + list + " under [git]"}
}
