package standin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kelix/internal/forge"
)

// Method is a way to merge.
type Method string

// The methods.
const (
	MergeCommit Method = "merge"
	Squash      Method = "squash"
	Rebase      Method = "rebase"
)

var (
	errConflict  = errors.New("the request conflicts with its base")
	errDuplicate = errors.New("a request is already open for the branch")
)

func gitEnvironment() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
}

func git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=Forge", "-c", "user.email=forge@example.com", "-c", "gc.auto=0"}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, gitEnvironment(), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func (r *repository) branches() (map[string]string, error) {
	out, err := git(r.dir, "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads")
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips[name] = commit
	}
	return tips, err
}

// takeInPushes moves the heads of open requests, and closes those whose branch is gone.
func (f *Forge) takeInPushes() error {
	for _, repo := range f.repos {
		open := filter(f.requests, func(r *request) bool { return r.source == repo && r.State == forge.Open })
		if len(open) == 0 {
			continue
		}
		tips, err := repo.branches()
		if err != nil {
			return err
		}
		for _, r := range open {
			if tip := tips[r.Branch]; tip == "" {
				r.State, r.changed = forge.Closed, f.newID()
			} else if tip != r.Head {
				r.Head, r.changed = tip, f.newID()
			}
		}
	}
	return nil
}

func (f *Forge) open(author string, source *repository, wanted forge.Request) (*request, error) {
	if source == nil {
		return nil, errors.New("there is no such repository")
	}
	if slices.ContainsFunc(f.requests, func(r *request) bool {
		return r.source == source && r.Branch == wanted.Branch && r.Base == wanted.Base && r.State == forge.Open
	}) {
		return nil, errDuplicate
	}
	head, err := git(source.dir, "rev-parse", "--verify", "refs/heads/"+wanted.Branch)
	if err != nil {
		return nil, err
	}
	if _, err := git(f.Dir, "rev-parse", "--verify", "refs/heads/"+wanted.Base); err != nil {
		return nil, err
	}
	r := &request{Request: wanted, id: f.newID(), author: author, source: source}
	r.Number, r.Head, r.State, r.changed = f.newNumber(), head, forge.Open, r.id
	r.URL = fmt.Sprintf("%s/%s/%s/%d", f.URL, Repo, map[string]string{"gitea": "pulls", "github": "pull", "gitlab": "-/merge_requests"}[f.kind], r.Number)
	f.requests = append(f.requests, r)
	return r, nil
}

// withMerged calls use with a clone whose HEAD is the base after the merge, and with the base before it.
func (f *Forge) withMerged(r *request, method Method, message string, use func(clone, base string) error) error {
	clone, err := os.MkdirTemp("", "standin-merge-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(clone)
	if _, err := git("", "clone", "--quiet", "--shared", "--template=", "--branch", r.Base, f.Dir, clone); err != nil {
		return err
	}
	if _, err := git(clone, "fetch", "--quiet", r.source.dir, "refs/heads/"+r.Branch); err != nil {
		return err
	}
	base, err := git(clone, "rev-parse", "HEAD")
	if err != nil {
		return err
	}
	message = cmp.Or(message, fmt.Sprintf("%s (#%d)", r.Title, r.Number))
	steps, ok := map[Method][][]string{
		MergeCommit: {{"merge", "--no-ff", "-m", message, r.Head}},
		Squash:      {{"merge", "--squash", r.Head}, {"commit", "--allow-empty", "-m", message}},
		Rebase:      {{"rebase", "--force-rebase", base, r.Head}},
	}[method]
	if !ok {
		return fmt.Errorf("there is no method %q", method)
	}
	for _, step := range steps {
		if _, err := git(clone, step...); err != nil {
			return fmt.Errorf("%w: %w", errConflict, err)
		}
	}
	return use(clone, base)
}

func (f *Forge) conflicts(r *request) bool {
	return errors.Is(f.withMerged(r, Squash, "", func(_, _ string) error { return nil }), errConflict)
}

func (f *Forge) merge(r *request, method Method, message string) error {
	if r.State != forge.Open {
		return fmt.Errorf("request %d is %s", r.Number, r.State)
	}
	return f.withMerged(r, method, message, func(clone, base string) error {
		if _, err := git(f.Dir, "fetch", "--quiet", clone, "HEAD:refs/heads/"+r.Base); err != nil {
			return err
		}
		r.State, r.changed = forge.Merged, f.newID()
		messages, err := git(clone, "log", "--format=%B", base+"..HEAD")
		for _, match := range regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)`).FindAllStringSubmatch(r.Body+"\n"+messages, -1) {
			if number, _ := strconv.Atoi(match[1]); f.issue(number) != nil {
				f.issue(number).isClosed = true
			}
		}
		return err
	})
}

// protect keeps all but the owner from pushing to a branch.
func (f *Forge) protect(branch string) error {
	hook := filepath.Join(f.Dir, "hooks", "update")
	if err := os.MkdirAll(filepath.Dir(hook), 0o755); err != nil {
		return err
	}
	script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" != 'refs/heads/%s' ] || [ \"$STANDIN_USER\" = %s ] || { echo 'the branch is protected' >&2; exit 1; }\n", branch, Owner)
	return os.WriteFile(hook, []byte(script), 0o755)
}

// gitHandler returns git's own server if the path is one of a repository, or else nil.
func (f *Forge) gitHandler(r *http.Request) http.Handler {
	name, _, isGit := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), ".git/")
	program, err := exec.LookPath("git")
	if !isGit || err != nil || f.repository(name) == nil {
		return nil
	}
	return &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Root: "/" + name + ".git",
		Env: append(gitEnvironment(), "GIT_PROJECT_ROOT="+f.repository(name).dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+Bot),
	}
}
