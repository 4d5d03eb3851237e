package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/remote"
	"kelix/markdown/lazy"
)

// link reaches one remote. It has a handle of its own, which only runs git, so
// it may be used while the repository is.
type link struct {
	repo    *Repo
	name    string
	timeout time.Duration
}

// Link returns the way to one of the owner's remotes. Each exchange with it
// ends at the timeout.
func (r *Repo) Link(name string, timeout time.Duration) (remote.Link, error) {
	if err := r.requireTop("[git] remote"); err != nil {
		return nil, err
	}
	settings, err := r.config()
	if err == nil && settings["remote."+name+".url"] == "" {
		err = fault.New(fault.Setup, fmt.Sprintf("[git] remote is %q, but this clone has no such remote", name), "add it with git remote add "+name+" URL, or name one that git remote lists")
	}
	return link{&Repo{Location: r.Location, writerEnv: r.writerEnv}, name, timeout}, err
}

// FetchBranch brings a branch from another repository, such as the one that a remote is a fork of.
// It returns "" if there is no such branch.
func (r *Repo) FetchBranch(address, name string, timeout time.Duration) (tip string, err error) {
	refs, err := link{r, address, timeout}.Fetch(heads + name)
	return refs[heads+name].Hash, err
}

// With no terminal, these are what could still put a question on the screen.
var noPrompts = []string{"SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never"}

// Fetch keeps its copies apart from the owner's, whatever refspecs they have set.
func (l link) Fetch(prefixes ...string) (map[string]remote.Ref, error) {
	mirror := branch.RefName("remotes", l.shownName()) + "/"
	fetch := call{env: noPrompts, timeout: l.timeout, args: []string{
		"fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--", l.name,
	}}
	list := []string{"for-each-ref", "--format=%(refname) %(objectname) %(contents:subject)"}
	// A pattern, unlike a name, may match nothing.
	for _, prefix := range slices.Compact(prefixes) {
		local := mirror + strings.TrimPrefix(prefix, "refs/")
		fetch.args, list = append(fetch.args, "+"+prefix+"*:"+local+"*"), append(list, local)
	}
	err := l.repo.write(fetch)
	if exit, ok := errors.AsType[*exitError](err); ok && refVanished().MatchString(exit.Stderr) {
		err = l.repo.write(fetch)
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return nil, l.failure(exit)
	} else if err != nil {
		return nil, err
	}
	out, err := l.repo.run(call{args: list})
	refs := map[string]remote.Ref{}
	for line := range strings.Lines(out) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		hash, subject, _ := strings.Cut(rest, " ")
		refs["refs/"+strings.TrimPrefix(name, mirror)] = remote.Ref{Hash: hash, Subject: subject}
	}
	return refs, err
}

var (
	// A claim can be replaced between the remote's naming it and its sending it.
	refVanished    = lazy.Regexp(`not our ref|unadvertised object|cannot lock ref`)
	pushRaced      = lazy.Regexp(`\((stale info|fetch first|non-fast-forward|reference already exists|incorrect old value provided)\)|cannot lock ref|failed to lock`)
	refused        = lazy.Regexp(`\[(remote )?rejected\]|does not support --atomic`)
	accessDenied   = lazy.Regexp(`Authentication failed|Permission denied|Permission to .* denied|could not read (Username|Password)|Host key verification failed|returned error: 40[13]`)
	connectionLost = lazy.Regexp(`\[remote failure\]|hung up|unexpected disconnect`)
	userinfo       = lazy.Regexp(`://[^/\s]*@`)
)

// Push runs the owner's pre-push hook for a branch, since that is how Git LFS
// sends its files, and never for a claim alone.
func (l link) Push(updates ...remote.Update) error {
	push := call{env: noPrompts, timeout: l.timeout, writes: true, args: []string{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"}}
	if len(updates) > 1 {
		push.args = append(push.args, "--atomic")
	}
	var refspecs []string
	for _, update := range updates {
		refspecs = append(refspecs, update.New+":"+update.Ref)
		isBranch := strings.HasPrefix(update.Ref, heads)
		if push.plain = push.plain || update.HasCode || isBranch && update.New != ""; !isBranch || update.Old != "" {
			push.args = append(push.args, "--force-with-lease="+update.Ref+":"+update.Old)
		}
	}
	push.args = slices.Concat(push.args, []string{"--", l.name}, refspecs)
	_, err := l.repo.run(push)
	exit, failed := errors.AsType[*exitError](err)
	if !failed {
		return err
	}
	switch output := safeStderr(exit); {
	case pushRaced().MatchString(output):
		return remote.ErrRaced
	case refused().MatchString(output), exit.Code == 1 && !connectionLost().MatchString(output): // the latter is a pre-push hook
		return &remote.RefusedError{Output: output}
	}
	return l.failure(exit)
}

// shownName leaves the login out of an address.
func (l link) shownName() string { return userinfo().ReplaceAllString(l.name, "://") }

func safeStderr(exit *exitError) string {
	return userinfo().ReplaceAllString(strings.TrimSpace(exit.Stderr+exit.Stdout), "://")
}

// failure tells a remote that will not have us, which no waiting mends, from
// one that does not answer.
func (l link) failure(exit *exitError) error {
	if accessDenied().MatchString(exit.Stderr) {
		return fault.New(fault.Owner, "the remote "+l.shownName()+" denies access", "give git a key or a credential helper that needs no prompt; verified work is kept").With(safeStderr(exit))
	}
	return fault.New(fault.Later, "cannot reach the remote "+l.shownName(), "verified work is kept, and the next run goes on").With(safeStderr(exit))
}

// Note leaves out the owner's name: the subject says whose it is.
func (l link) Note(subject string) (string, error) {
	tree, err := l.repo.line(call{args: []string{"mktree"}})
	if err != nil {
		return "", err
	}
	return l.repo.line(call{args: []string{"commit-tree", "--no-gpg-sign", tree}, stdin: subject + "\n", config: []string{"user.name=kelix", "user.email=kelix@localhost"}})
}

func (l link) Reaches(tip, commit string) bool {
	_, err := l.repo.run(call{args: []string{"merge-base", "--is-ancestor", commit, tip}})
	return err == nil
}
