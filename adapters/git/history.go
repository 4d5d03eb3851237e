package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"kelix/planning"
)

// Walk visits all that the tip reaches and the others do not. A commit comes
// after all that its first parent reaches, and then all that the others do. Git's
// own orders would change for old commits as new ones are added.
func (r *Repo) Walk(tip string, others []string, visit func(planning.Commit)) error {
	if slices.Contains(others, tip) {
		return nil
	}
	type step struct {
		*planning.Commit
		next int // of its parents
	}
	unseen := map[string]*planning.Commit{}
	var all []*planning.Commit
	err := r.log(append([]string{tip, "--not"}, others...), func(c commit) {
		c.Message = r.withoutReceiptSuffix(c.Message)
		unseen[c.Hash], all = &c.Commit, append(all, &c.Commit)
	})
	if err == nil {
		err = r.readAllReceiptFiles(all, tip, others)
	}
	var path []step
	enter := func(hash string) {
		if c := unseen[hash]; c != nil {
			delete(unseen, hash)
			path = append(path, step{Commit: c})
		}
	}
	for enter(tip); len(path) > 0; {
		last := &path[len(path)-1]
		if last.next++; last.next <= len(last.Parents) {
			enter(last.Parents[last.next-1])
		} else {
			visit(*last.Commit)
			path = path[:len(path)-1]
		}
	}
	return err
}

// noReplaceEnv has git read commits as go-git and every other clone do.
var noReplaceEnv = []string{"GIT_NO_REPLACE_OBJECTS=1"}

// MainLine returns a commit and its line of first parents, up to a number.
func (r *Repo) MainLine(tip string, most int) ([]string, error) {
	out, err := r.run(call{args: []string{"rev-list", "--first-parent", fmt.Sprint("--max-count=", most), tip, "--"}, env: noReplaceEnv})
	return strings.Fields(out), err
}

// log uses rev-list, whose output the owner's config does not change.
func (r *Repo) log(selection []string, visit func(commit)) error {
	format := []string{"rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%H %T %P%n%B%x00"}
	out, err := r.run(call{args: slices.Concat(format, selection, []string{"--"}), env: noReplaceEnv})
	if err != nil {
		return err
	}
	for record := range strings.SplitSeq(out, "\x00\n") {
		header, message, _ := strings.Cut(record, "\n")
		if hashes := strings.Fields(strings.Clone(header)); len(hashes) >= 2 {
			visit(commit{Commit: planning.Commit{Hash: hashes[0], Parents: hashes[2:], Message: message}, tree: hashes[1]})
		}
	}
	return nil
}

// MergeBase returns the commit where two histories part, or "".
func (r *Repo) MergeBase(a, b string) (string, error) {
	if a == b {
		return a, nil
	}
	return r.lookup("merge-base", a, b)
}

// Resolve returns the commit that the owner's word for one means, or "".
func (r *Repo) Resolve(revision string) (string, error) {
	return r.lookup("rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
}

// Authored returns when each commit of a history was made, from a time on. A
// rebase does not change that.
func (r *Repo) Authored(tip string, since time.Time) (map[string]time.Time, error) {
	out, err := r.run(call{args: []string{"rev-list", "--no-commit-header", "--format=%H %at", fmt.Sprint("--max-age=", max(since.Unix(), 0)), tip, "--"}})
	times := map[string]time.Time{}
	for line := range strings.Lines(out) {
		hash, date, _ := strings.Cut(strings.TrimSpace(line), " ")
		if seconds, _ := strconv.ParseInt(date, 10, 64); seconds >= since.Unix() { // git prints a number
			times[hash] = time.Unix(seconds, 0).UTC()
		}
	}
	return times, err
}
