package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"kelix/loop/fault"
)

const (
	heads = "refs/heads/"
	head  = "HEAD"
)

// Tip returns a branch's commit, or "".
func (r *Repo) Tip(branch string) (string, error) {
	if branch == head {
		return r.lookup("rev-parse", "--quiet", "--verify", head)
	}
	return r.Ref(heads + branch)
}

// CheckName refuses what git would not take as a branch's name.
func (r *Repo) CheckName(branch string) error {
	if branch == head || strings.HasPrefix(branch, "-") || plumbing.NewBranchReferenceName(branch).Validate() != nil {
		return fault.New(fault.Setup, fmt.Sprintf("%q cannot be a branch's name", branch), "use letters, digits, dashes and slashes")
	}
	return nil
}

// CheckedOut returns the checkout's branch, or "".
func (r *Repo) CheckedOut() (string, error) { return r.branchOf(r.GitDir) }

func (r *Repo) branchOf(gitDir string) (branch string, err error) {
	target := strings.TrimPrefix(readLine(gitDir, head), "ref: ")
	if r.hasReftable() {
		target, err = r.lookup("--git-dir="+gitDir, "symbolic-ref", "--quiet", head)
	}
	if branch, onBranch := strings.CutPrefix(target, heads); onBranch {
		return branch, nil
	}
	return "", err
}

// readLine returns "" for a file that is not there.
func readLine(path ...string) string {
	return strings.TrimSpace(textOf(filepath.Join(path...)))
}

// gitDirs returns the git directory of every worktree, this checkout's first.
func (r *Repo) gitDirs() []string {
	dirs := []string{r.GitDir}
	if r.GitDir != r.CommonDir {
		dirs = append(dirs, r.CommonDir)
	}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // most repositories have none
	for _, entry := range linked {
		if dir := filepath.Join(r.CommonDir, "worktrees", entry.Name()); dir != r.GitDir {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// checkoutOf returns the working tree that is on a branch, or nil.
func (r *Repo) checkoutOf(branch string) (*Repo, error) {
	if current, err := r.CheckedOut(); err != nil || current == branch {
		return r, err
	}
	if len(r.gitDirs()) == 1 {
		return nil, nil
	}
	out, err := r.run(call{args: []string{"worktree", "list", "--porcelain", "-z"}})
	dir := ""
	for _, line := range splitNUL(out) {
		if path, ok := strings.CutPrefix(line, "worktree "); ok {
			dir = path
		} else if line == "branch "+heads+branch && exists(dir) {
			location, err := LocateHere(dir)
			other := Open(location, r.writerEnv)
			other.waiting, other.givenUpOn = r.waiting, r.givenUpOn
			return other, err
		}
	}
	return nil, err
}

// Operation names what the owner is in the middle of on a branch, in any
// worktree. For "HEAD" it looks at this checkout, whatever the branch. One that
// git is still carrying out, as in a pull, is first given time to end.
func (r *Repo) Operation(branch string) string {
	operation := r.operationOn(branch)
	if operation != "" && branch != head && r.awaitOwner(writesIndex, time.Now()) == nil {
		return r.operationOn(branch)
	}
	return operation
}

func (r *Repo) operationOn(branch string) string {
	for _, dir := range r.gitDirs() {
		operation, on := r.operationIn(dir)
		if operation != "" && (on == branch || branch == head && dir == r.GitDir) {
			return operation
		}
	}
	return ""
}

func (r *Repo) operationIn(gitDir string) (operation, branch string) {
	for _, marker := range []struct{ file, operation, branchFile string }{
		{"rebase-merge", "rebase", "rebase-merge/head-name"},
		{"rebase-apply/applying", "git am", ""},
		{"rebase-apply", "rebase", "rebase-apply/head-name"},
		{"BISECT_START", "bisect", "BISECT_START"},
		{"MERGE_HEAD", "merge", ""},
		{"CHERRY_PICK_HEAD", "cherry-pick", ""},
		{"REVERT_HEAD", "revert", ""},
		{"sequencer", "cherry-pick or revert", ""},
		{"SQUASH_MSG", "squash merge", ""},
	} {
		switch {
		case !exists(filepath.Join(gitDir, marker.file)):
		case marker.file == "SQUASH_MSG" && !r.hasStaged(gitDir): // it was given up
		case marker.branchFile != "":
			return marker.operation, strings.TrimPrefix(readLine(gitDir, marker.branchFile), heads)
		default:
			branch, _ = r.branchOf(gitDir) // any lasting error meets the next command
			return marker.operation, branch
		}
	}
	return "", ""
}

func (r *Repo) hasStaged(gitDir string) bool {
	_, err := r.run(call{args: []string{"--git-dir=" + gitDir, "diff-index", "--cached", "--quiet", head, "--"}})
	return err != nil
}

func baseKey(branch string) string { return "branch." + branch + ".kelixbase" }

// BaseOf returns the base that a review branch remembers, or "". Git drops it
// with the branch.
func (r *Repo) BaseOf(branch string) (string, error) {
	settings, err := r.config()
	return settings[baseKey(branch)], cmp.Or(err, r.requireOwn(branch, settings))
}

// SetBase makes a review branch remember its base.
func (r *Repo) SetBase(branch, base string) error {
	if old, err := r.BaseOf(branch); err != nil || old == base {
		return err
	}
	r.settings[baseKey(branch)], r.settings[projectKey(branch)] = base, r.Prefix
	if r.Prefix != "" {
		if err := r.write(call{args: []string{"config", projectKey(branch), r.Prefix}}); err != nil {
			return err
		}
	}
	return r.write(call{args: []string{"config", baseKey(branch), base}})
}
