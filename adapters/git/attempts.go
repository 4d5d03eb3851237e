package git

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

const attemptRefs = "refs/kelix/attempts"

// Diff returns as a patch one commit's change, or that between two trees.
func (r *Repo) Diff(treeishes ...string) (string, error) {
	withoutReceipts := ":(top,literal,exclude)" + r.fromTop(receiptsPath)
	return r.run(call{args: slices.Concat([]string{"diff-tree", "--patch", "-M", "--no-commit-id", "--end-of-options"}, treeishes, []string{"--", withoutReceipts})})
}

// PruneAttempts drops the refs of failed attempts from before a time, and of
// those of the rest that do not fit in a size. Reclaim frees their space.
func (r *Repo) PruneAttempts(before time.Time, bytes int64) error {
	const mostKept = 500
	out, err := r.run(call{args: []string{"for-each-ref", "--sort=-version:refname", "--sort=-committerdate", "--format=%(objectname) %(refname) %(committerdate:unix)", attemptRefs}})
	if err != nil {
		return err
	}
	var kept []string
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		commit, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		ref, date, _ := strings.Cut(rest, " ")
		if seconds, _ := strconv.ParseInt(date, 10, 64); seconds >= before.Unix() && len(kept) < mostKept { // 0 for what is no commit
			kept = append(kept, commit)
		}
		refs[ref] = commit
	}
	if kept, err = r.newestWithin(kept, bytes); err != nil {
		return err
	}
	var commands strings.Builder
	for ref, commit := range refs {
		if !slices.Contains(kept, commit) {
			commands.WriteString("delete " + ref + "\n")
		}
	}
	if commands.Len() == 0 {
		return nil
	}
	return r.write(call{args: []string{"update-ref", "--stdin"}, stdin: commands.String()})
}

// newestWithin returns the first of the commits that together add no more than a size
// to the branches. One that is too large by itself does not push out the others.
func (r *Repo) newestWithin(commits []string, bytes int64) ([]string, error) {
	if len(commits) == 1 { // the commonest case needs no run of git
		if list, err := r.readUnlanded(time.Time{}); err == nil && list.Added.bytes() <= bytes {
			return commits, nil
		}
	}
	for len(commits) > 0 {
		used, err := r.line(call{args: []string{"rev-list", "--disk-usage", "--objects", "--stdin", "--not", "--branches"}, stdin: strings.Join(commits, "\n")})
		if size, _ := strconv.ParseInt(used, 10, 64); err != nil || size <= bytes { // git prints a number
			return commits, err
		}
		sizes, err := r.addedSizes(commits)
		if err != nil {
			return nil, err
		}
		if small := slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return sizes[commit] > bytes }); len(small) < len(commits) {
			commits = small // what they shared with it now counts for them
			continue
		}
		for i, commit := range commits {
			if bytes -= sizes[commit]; bytes < 0 {
				return commits[:i], nil
			}
		}
		break
	}
	return commits, nil
}

// addedSizes returns what each commit adds to the branches and to the newer ones.
func (r *Repo) addedSizes(commits []string) (map[string]int64, error) {
	objects, err := r.run(call{args: []string{"rev-list", "--objects", "--no-object-names", "--in-commit-order", "--stdin", "--not", "--branches"}, stdin: strings.Join(commits, "\n")})
	if err != nil {
		return nil, err
	}
	out, err := r.run(call{args: []string{"cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize:disk)"}, stdin: objects})
	sizes, current := map[string]int64{}, ""
	for _, commit := range commits {
		sizes[commit] = 0
	}
	for line := range strings.Lines(out) {
		hash, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if _, isListed := sizes[hash]; isListed {
			current = hash
		}
		size, _ := strconv.ParseInt(text, 10, 64) // 0 for one that is missing
		sizes[current] += size
	}
	return sizes, err
}
