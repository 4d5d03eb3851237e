package preflight

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/guard"
	"kelix/loop/internal/check"
	"kelix/loop/project"
	"kelix/loop/shell"
	"kelix/markdown/lazy"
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

// glob is beyond the project's ports, so a checkout may lack it.
func (m Missing) glob(pattern string) []string {
	if checkout, ok := m.Checkout.(interface{ Glob(pattern string) []string }); ok {
		return checkout.Glob(pattern)
	}
	return nil
}

var (
	notFound     = lazy.Regexp(`(?im)^.*(?:no such file|not found|ENOENT|does not exist|doesn't exist|can(?:no|')t (?:open|find|cd|read|load|resolve)|could not (?:open|find|read|load)|failed to (?:open|read|load)|missing|no module named|no rule to make).*$`)
	noPackage    = lazy.Regexp(`(?m)No module named '?(\w[\w.]*)|Cannot find (?:module|package) '([@\w][\w./@-]*)'|(\w[\w.-]*): (?:command )?not found$|env: .(\w[\w.-]*).: No such`)
	pathInText   = lazy.Regexp(`[\w./@+-]*\w`)
	variableLine = lazy.Regexp(`(?m)^(?:export )?([A-Z][A-Z0-9]*_\w+) ?=`)
)

// Fault returns one if a failure on the tip is for want of something that only the owner's checkout
// has, or if the set-up fails or a program is missing. Otherwise the tip is really red.
func (m Missing) Fault(v *project.View, failed *check.Command) error {
	if err := m.Lack(v, failed); err != nil {
		return err
	}
	isToBeWritten := slices.ContainsFunc(shell.Scripts(failed.Text), func(script string) bool { return !m.isInCopy(v, script) })
	if failed.IsSetup() || failed.Exit.CannotRun() && !isToBeWritten {
		return failed.Fault()
	}
	return nil
}

// Lack returns a fault only for the first of those.
func (m Missing) Lack(v *project.View, failed *check.Command) error {
	what, hint := m.find(v, failed)
	if what == "" {
		return nil
	}
	return fault.New(fault.Setup, fmt.Sprintf("%s in a clean copy, which lacks %s", failed.Reason, what), hint+"; no agent was called").With(failed.Output)
}

func (m Missing) isInCopy(v *project.View, file string) bool {
	tracked, _ := m.Repo.Tracks(v.Tip, file) // a path outside the repository is in no tree
	return tracked || guard.MatchesFromRoot(v.Config.Git.Copy, file)
}

func (m Missing) find(v *project.View, failed *check.Command) (what, hint string) {
	const mostLines = 20
	output := strings.ReplaceAll(failed.Output, m.Worktree+"/", "")
	for _, line := range notFound().FindAllString(output, mostLines) {
		for _, word := range pathInText().FindAllString(line, mostLines) {
			if what, hint = m.explainPath(v, word); what != "" {
				return what, hint
			}
		}
	}
	for _, match := range noPackage().FindAllStringSubmatch(output, mostLines) {
		if what, hint = m.explainPackage(v, strings.Join(match[1:], "")); what != "" {
			return what, hint
		}
	}
	commands := failed.Text
	for _, script := range shell.Scripts(failed.Text) {
		text, _, _ := m.Repo.File(v.Tip, script) // what cannot be read names nothing
		commands += "\n" + text
	}
	for _, file := range slices.Concat(m.glob(".env*"), m.glob("*.env")) {
		text, _, _ := m.Checkout.File(file) // likewise
		namesVariable := slices.ContainsFunc(variableLine().FindAllStringSubmatch(text, -1), func(match []string) bool { return strings.Contains(output, match[1]) })
		if text != "" && !m.isInCopy(v, file) && (namesVariable || slices.Contains(pathInText().FindAllString(commands, -1), file)) {
			return "your " + file, copyHint(v, file)
		}
	}
	return "", ""
}

func copyHint(v *project.View, file string) string {
	list := strings.ReplaceAll(fmt.Sprintf("%q", append(slices.Clone(v.Config.Git.Copy), file)), `" "`, `", "`)
	return "commit it, have [verify] setup make it, or lend it to the copies with copy = " + list + " under [git]"
}

// explainPath looks for the file or folder that a word of an error names.
func (m Missing) explainPath(v *project.View, word string) (what, hint string) {
	const farthest = "../../" // the worktree's neighbours are kelix's own from there on
	file := path.Clean(word)
	if filepath.IsAbs(file) {
		file, _ = filepath.Rel(m.Worktree, file) // what has no such path is not found below
	}
	switch {
	case !strings.ContainsAny(word, "./") || file == "" || filepath.IsAbs(word) && strings.HasPrefix(file, farthest) || len(m.glob(file)) == 0 || m.isInCopy(v, file):
		return "", ""
	case filepath.IsLocal(file):
		return "your " + file, copyHint(v, file)
	}
	return file + ", which lies outside the repository", "name it by its absolute path, or have [verify] setup put it there"
}

// explainPackage looks for a program or a package that the owner has installed into the checkout.
func (m Missing) explainPackage(v *project.View, name string) (what, hint string) {
	has := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return len(m.glob(pattern)) > 0 })
	}
	module, _, _ := strings.Cut(name, ".")
	for _, marker := range m.glob("*/pyvenv.cfg") {
		env := path.Dir(marker)
		if packages := env + "/lib/python*/site-packages/"; has(env+"/bin/"+name, packages+module, packages+module+".py") && !m.isInCopy(v, env) {
			return name + " from your virtualenv " + env, "activate that before kelix runs, or have [verify] setup install the packages"
		}
	}
	if has("node_modules/.bin/"+name, "node_modules/"+name+"/package.json") && !m.isInCopy(v, "node_modules") {
		return name + " from your node_modules", `have the set-up install it, as with: kelix config set verify.setup '["npm ci"]'`
	}
	return "", ""
}
