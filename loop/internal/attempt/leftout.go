package attempt

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"kelix/loop/event"
	"kelix/loop/guard"
	"kelix/loop/internal/junk"
	"kelix/planning"
)

// treeLister is what a repository needs for junk to be dropped.
type treeLister interface {
	// Added lists the files that only the second tree has, other than those that have moved.
	Added(from, to string) ([]string, error)
	// Names lists a folder of a tree.
	Names(treeish, dir string) ([]string, error)
	Ignores(path string) bool
	File(treeish, path string) (text string, found bool, err error)
}

// ignoredLister is what a worktree needs for ignored work to be found.
type ignoredLister interface {
	// IgnoredSince starts to look for the files that were written since a time, and that the
	// last snapshot lacks. It returns a function that waits for them.
	IgnoredSince(since time.Time, skipFolder func(dir string) bool) func() []string
}

func (a *Attempt) text() string { return a.Task.Title + "\n" + a.Task.Notes }

// dropJunk returns a tree without the new files that no task means to leave. The checks
// run on what remains, so they fail if any of it was needed.
func (e Executor) dropJunk(a *Attempt, tree string) (string, error) {
	lister, ok := e.Repo.(treeLister)
	if !ok {
		return tree, nil
	}
	added, err := lister.Added(a.View.Tip, tree)
	if err != nil {
		return "", err
	}
	added = slices.DeleteFunc(added, func(file string) bool { return guard.Matches(a.Task.Allow, file) })
	groups := junk.Group(added, a.text()+"\n"+strings.Join(a.Task.Files, "\n"))
	for _, file := range withoutGrouped(added, groups) {
		if junk.IsProgram(file, func() string { text, _, _ := lister.File(tree, file); return text }) { // a huge one is the guard's
			groups[file] = []string{file}
		}
	}
	var roots, files []string
	for _, root := range slices.Sorted(maps.Keys(groups)) {
		beside, err := lister.Names(a.View.Tip, path.Dir(root))
		if err != nil {
			return "", err
		}
		// The project has its reasons if it tracks this folder, or such files beside this one.
		isAlike := func(name string) bool {
			return name == path.Base(root) || groups[root][0] == root && path.Ext(name) == path.Ext(root) && junk.Is(name)
		}
		// A single file that git ignores is here only because the agent added it by force.
		if !slices.ContainsFunc(beside, isAlike) && (groups[root][0] != root || !lister.Ignores(root)) {
			roots, files = append(roots, root), append(files, groups[root]...)
		}
	}
	if len(files) == 0 {
		return tree, nil
	}
	a.dropped = roots
	e.Caller.Log.Report(event.Notice{Text: a.Task.ID + ": left out as packages, caches or scratch files: " + planning.List(roots) + "; the task's allow field lets such a path land"})
	return e.Repo.Overlay(tree, a.View.Tip, files)
}

func withoutGrouped(files []string, groups map[string][]string) []string {
	isGrouped := map[string]bool{}
	for _, group := range groups {
		for _, file := range group {
			isGrouped[file] = true
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return isGrouped[file] })
}

// findIgnoredWork looks while the attempt goes on, since that takes as long as the repository is large.
func (e Executor) findIgnoredWork(a *Attempt, since time.Time) {
	if lister, ok := e.Worktree.(ignoredLister); ok {
		text := a.text()
		a.ignored = lister.IgnoredSince(since, func(dir string) bool { return junk.IsOutput(dir, text) })
	}
}

// reportLeftOut tells the owner of work that git ignores, and returns what a retry should
// know of all that the candidate lacks.
func (r Recorder) reportLeftOut(a *Attempt) (note string) {
	if len(a.dropped) > 0 {
		note = "kelix left these out of your work, as packages, caches or scratch files: " + planning.List(a.dropped) + "\n"
	}
	if a.ignored == nil {
		return note
	}
	work := slices.DeleteFunc(a.ignored(), func(file string) bool { return !junk.LooksLikeWork(file) })
	if len(work) == 0 {
		return note
	}
	r.Log.Report(event.Notice{Text: a.Task.ID + ": git ignores " + planning.List(work) + ", which the agent wrote, so that does not land; if it should, mend .gitignore and reopen the task"})
	return note + "Git ignores these files, so they were no part of your work; change .gitignore if they should be: " + planning.List(work) + "\n"
}
