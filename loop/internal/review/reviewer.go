// Package review has a fresh agent judge work, and finds the changes that call for that.
package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/guard"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/prompt"
	"kelix/loop/risk"
	"kelix/loop/secret"
	"kelix/planning"
)

// Reviewer asks for verdicts.
type Reviewer struct {
	Repo interface {
		Files
		Changes(from, to string) ([]guard.Change, error)
		Diff(treeishes ...string) (string, error)
		ReadCommit(hash string) (planning.Commit, error)
		Overlay(treeish, other string, paths []string) (tree string, err error)
		Mentioning(treeish string, words []string) ([]string, error)
	}
	Asker interface {
		Ask(ctx context.Context, v role.View, request role.Request) error
	}
	Secrets secret.Set
}

// Request is what a reviewer is to judge.
type Request struct {
	role.Request
	Tasks []*planning.TaskStatus
	Work  ledger.Changes
	Input prompt.Review
	// Find returns the task that a finding means. It is needed only for several tasks.
	Find func(reference string) *planning.TaskStatus
}

// Review returns the reviewer's verdict.
func (r Reviewer) Review(ctx context.Context, v role.View, request Request) (verdict Verdict, err error) {
	files, input, err := r.input(v, request)
	if err != nil {
		return verdict, err
	}
	request.Role, request.Template = config.Reviewer, prompt.Reviewer
	request.Prompt = func() (branch.Files, prompt.Input) { return files, input }
	request.UseReply = func(reply role.Reply) (summary string, err error) {
		if verdict, err = request.verdictOf(reply.Written); err != nil || !verdict.Accepted {
			return "rework: " + verdict.Text(), err
		}
		if len(verdict.findings) > 0 {
			return "accept, with remarks: " + verdict.Text(), nil
		}
		return string(planning.Accept), nil
	}
	err = r.Asker.Ask(ctx, v, request.Request)
	return verdict, err
}

// input returns the reviewer's folder and what its prompt shows.
func (r Reviewer) input(v role.View, request Request) (branch.Files, prompt.Input, error) {
	const longestDiff, diffFile = 60 << 10, "review.diff"
	files, shown := maps.Clone(v.Files), &request.Input
	input := prompt.Input{State: v.State.String(), Requirements: role.RequirementsOf(request.Tasks...), Review: shown, Context: v.Context}
	for _, task := range request.Tasks {
		shown.Tasks = append(shown.Tasks, task.Task)
	}
	diff, err := r.Repo.Diff(request.Work.Base, request.Work.Tree)
	if err != nil {
		return nil, input, err
	}
	changes, err := r.Repo.Changes(request.Work.Base, request.Work.Tree)
	if err != nil {
		return nil, input, err
	}
	shown.Diff, input.Research = r.Secrets.Scrub(diff), v.Notes(request.Phase)
	if len(shown.Diff) > longestDiff {
		files[diffFile] = branch.File{Text: shown.Diff}
		shown.Diff = shown.Diff[:longestDiff] + "\n[... cut: you must read the rest in " + planning.Path(diffFile) + " ...]"
	}
	shown.Names, shown.Mentions, err = r.mentions(cmp.Or(request.At.Tree, v.Tip), changedFiles(r.Repo, v.Config, request.Work, changes))
	return files, input, err
}

// Landed returns what is left on the tip of some commits, given oldest first, and what their messages
// say. Each file that they touch is compared with what it was before the first of them did.
func (r Reviewer) Landed(tip string, commits []string) (work ledger.Changes, summaries string, err error) {
	const longestSummary = 1500
	work = ledger.Changes{Base: tip, Tree: tip}
	for _, hash := range slices.Backward(commits) {
		commit, err := r.Repo.ReadCommit(hash)
		if err != nil {
			return work, "", err
		}
		if len(commit.Parents) == 0 {
			continue
		}
		changes, err := r.Repo.Changes(commit.Parents[0], hash)
		if err != nil {
			return work, "", err
		}
		paths := slices.DeleteFunc(proof.Paths(changes), func(path string) bool { return strings.HasPrefix(path, planning.Folder+"/") })
		if work.Base, err = r.Repo.Overlay(work.Base, commit.Parents[0], paths); err != nil {
			return work, "", err
		}
		said := strings.Join(slices.DeleteFunc(strings.Split(commit.Message, "\n"), planning.IsTrailer), "\n")
		summaries = fmt.Sprintf("commit %.12s %s\n\n%s", hash, prompt.Excerpt(r.Secrets.Scrub(said), longestSummary), summaries)
	}
	return work, strings.TrimSpace(summaries), nil
}

// mentions finds, for a change to several files, the other files that may be
// affected by it.
func (r Reviewer) mentions(tree string, changed []risk.File) (names, files []string, err error) {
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
