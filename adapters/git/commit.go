package git

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"kelix/loop/fault"
	"kelix/planning"
)

// Nobody may be there to type a passphrase.
const longestSigning = 2 * time.Minute

// Commit makes a commit, signed if the owner's are.
func (r *Repo) Commit(tree, message string, parents ...string) (string, error) {
	settings, err := r.config()
	if err != nil || !isTrue(settings["commit.gpgsign"]) {
		return r.commitUnsigned(tree, message, parents)
	}
	hash, err := r.commitTree("-S", tree, r.withReceiptSuffix(message), parents)
	if exit, ok := errors.AsType[*exitError](err); ok {
		return "", fault.New(fault.Setup, "git could not sign the commit",
			"make the key usable without a prompt, or turn off commit.gpgSign; finished work is kept for the next run").With(exit.Stderr)
	}
	return hash, err
}

// Draft makes an unsigned commit, which may be deleted once nothing needs it.
func (r *Repo) Draft(tree, message string, parents ...string) (string, error) {
	hash, err := r.commitUnsigned(tree, message, parents)
	r.MarkUnlanded(hash)
	return hash, err
}

func (r *Repo) commitUnsigned(tree, message string, parents []string) (string, error) {
	message = r.withReceiptSuffix(message)
	if hash := r.commitLikeLast(tree, message, parents); hash != "" {
		return hash, nil
	}
	hash, err := r.commitTree("--no-gpg-sign", tree, message, parents)
	var made object.Commit
	if raw, err := r.objects.get(plumbing.CommitObject, hash); err == nil && made.Decode(raw) == nil {
		r.lastDraft = &made
	}
	return hash, err
}

// commitLikeLast saves a run of git by taking the author and the committer from
// the last commit that git made. It returns "" for what git would do differently.
func (r *Repo) commitLikeLast(tree, message string, parents []string) string {
	isDated := os.Getenv("GIT_AUTHOR_DATE")+os.Getenv("GIT_COMMITTER_DATE") != ""
	if r.lastDraft == nil || isDated || !utf8.ValidString(message) || strings.Contains(message, "\x00") {
		return ""
	}
	if _, err := r.objects.get(plumbing.TreeObject, tree); err != nil {
		return ""
	}
	c := object.Commit{Author: r.lastDraft.Author, Committer: r.lastDraft.Committer, Message: message, TreeHash: plumbing.NewHash(tree)}
	c.Author.When = time.Now()
	c.Committer.When = c.Author.When
	parents = slices.Compact(slices.Clone(parents))
	for _, parent := range parents {
		if _, err := r.commit(parent); err != nil || !plumbing.IsHash(parent) {
			return ""
		}
		c.ParentHashes = append(c.ParentHashes, plumbing.NewHash(parent))
	}
	hash := r.storeEncoded(&c)
	if hash != "" {
		commits.put(hash, commit{planning.Commit{Hash: hash, Parents: parents, Message: message}, tree})
	}
	return hash
}

func (r *Repo) commitTree(signing, tree, message string, parents []string) (string, error) {
	name, email, err := r.identity()
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", signing, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	config := []string{"user.name=" + name, "user.email=" + email, "i18n.commitEncoding=UTF-8"}
	return r.line(call{args: args, stdin: message, config: config, timeout: longestSigning})
}

// Tidy lets git pack the repository if that is due, as its own commands do.
func (r *Repo) Tidy() {
	// Nothing depends on it, and git keeps its own log of a failure.
	_, _ = r.run(call{args: []string{"-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false", "maintenance", "run", "--auto", "--quiet"}, plain: true, writes: true})
}
