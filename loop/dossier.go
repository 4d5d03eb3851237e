package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/risk"
	"kelix/planning"
)

// dossier returns the reviewer's folder and what its prompt shows.
func (r *runner) dossier(v *project.View, h hearing) (branch.Files, prompt.Input, error) {
	const longestDiff, diffFile = 60 << 10, "review.diff"
	files := v.With(branch.Change{Backlog: v.Plan.Synced()})
	input := prompt.Input{State: v.State("").String(), Requirements: requirementsOf(h.tasks...), Review: &h.input, Context: phaseContext(v)}
	for _, task := range h.tasks {
		h.input.Tasks = append(h.input.Tasks, task.Task)
	}
	var changed []risk.File
	for _, work := range h.work {
		diff, err := r.Repo.Diff(work.Base, work.Tree)
		if err != nil {
			return nil, input, err
		}
		changes, err := r.Repo.Changes(work.Base, work.Tree)
		if err != nil {
			return nil, input, err
		}
		if h.task == nil { // landed work, whose tree is given by its commit
			commit, _ := r.Repo.ReadCommit(work.Tree) // it has just been compared
			subject, _, _ := strings.Cut(commit.Message, "\n")
			diff = fmt.Sprintf("commit %.12s %s\n%s", commit.Hash, subject, diff)
		}
		h.input.Diff, changed = h.input.Diff+r.Secrets.Scrub(diff), append(changed, changedFiles(r.Project, v.Config, work, changes)...)
	}
	if len(h.input.Diff) > longestDiff {
		files[diffFile] = branch.File{Text: h.input.Diff}
		h.input.Diff = h.input.Diff[:longestDiff] + "\n[... cut: you must read the rest in " + planning.Path(diffFile) + " ...]"
	}
	var err error
	h.input.Names, h.input.Mentions, err = r.mentions(cmp.Or(h.at.Tree, v.Tip), changed)
	return files, input, err
}

// mentions finds, for a change to several files, the other files that may be
// affected by it.
func (r *runner) mentions(tree string, changed []risk.File) (names, files []string, err error) {
	const mostNames, mostFiles = 30, 40
	touched := map[string]bool{}
	for _, file := range changed {
		touched[file.Path] = true
	}
	if names = risk.ChangedNames(changed, mostNames); len(touched) < 2 || len(names) == 0 {
		return nil, nil, nil
	}
	files, err = r.Repo.Mentioning(tree, names)
	files = slices.DeleteFunc(files, func(file string) bool { return touched[file] || strings.HasPrefix(file, planning.Folder+"/") })
	if rest := len(files) - mostFiles; rest > 0 {
		files = append(files[:mostFiles], fmt.Sprintf("and %d more", rest))
	}
	return names, files, err
}
