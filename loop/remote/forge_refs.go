package remote

import (
	"errors"
	"fmt"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/fault"
)

// With a forge, the shared branch is kept outside refs/heads, where no CI runs on it and
// nobody takes it for a request. Beside it are a record of each request, and their branches.

func (r *Remote) isForForge() bool { return r.RequestBranch != "" }

func (r *Remote) sharedRef() string {
	if r.isForForge() {
		return "refs/" + r.Branch
	}
	return branchRefPrefix + r.Branch
}

// RecordPrefix starts the refs of the requests' records.
func (r *Remote) RecordPrefix() string { return branch.RefName("requests", r.Base) + "/" }

func (r *Remote) forgePrefixes() []string {
	if !r.isForForge() {
		return nil
	}
	prefixes := []string{r.RecordPrefix(), branchRefPrefix + branch.OwnPrefix}
	if !strings.HasPrefix(r.RequestBranch, branch.OwnPrefix) {
		prefixes = append(prefixes, branchRefPrefix+r.RequestBranch)
	}
	return prefixes
}

// Refs returns the refs with a prefix as they were last seen, by the rest of their names.
func (r *Remote) Refs(prefix string) map[string]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	hashes := map[string]string{}
	for name, ref := range r.refs {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			hashes[rest] = ref.Hash
		}
	}
	return hashes
}

// Head returns the tip of a request's branch as it was last seen, or "".
func (r *Remote) Head(name string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.refs[branchRefPrefix+name].Hash
}

// ErrChanged means that a ref is no longer as it was seen. It has then been fetched again.
var ErrChanged = errors.New("the remote has changed meanwhile")

// Replace sets all of the refs, if each is still at its Old, and in the same step gives up
// the claims. It returns ErrChanged if one is not, and ErrLost if a claim has gone.
func (r *Remote) Replace(updates []Update, keys ...Key) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	areAt := func(hash func(Update) string) bool {
		for _, update := range updates {
			if r.refs[update.Ref].Hash != hash(update) {
				return false
			}
		}
		return true
	}
	for range mostPushTries {
		released, err := r.releases(keys)
		if err != nil {
			return err
		}
		if !areAt(func(u Update) string { return u.Old }) {
			return ErrChanged
		}
		failure := r.link.Push(append(released, updates...)...)
		if failure == nil {
			r.took(updates)
			r.forget(keys...)
			return nil
		}
		// Only the remote can say what became of a push whose answer was lost.
		if err := r.fetch(); err != nil || areAt(func(u Update) string { return u.New }) {
			return err
		}
		if !errors.Is(failure, ErrRaced) && areAt(func(u Update) string { return u.Old }) {
			return r.refsRefusal(failure, updates[0].Ref)
		}
	}
	return r.busyError()
}

func (r *Remote) took(updates []Update) {
	for _, update := range updates {
		if r.refs[update.Ref] = (Ref{Hash: update.New}); update.New == "" {
			delete(r.refs, update.Ref)
		}
	}
}

func (r *Remote) refsRefusal(err error, ref string) error {
	refused, ok := errors.AsType[*RefusedError](err)
	if !ok {
		return err
	}
	return refusal{fault.New(fault.Owner, fmt.Sprintf("the push of %s to %s was refused", ref, r.Name),
		"verified work is kept; let this clone create, replace and delete refs under refs/kelix/ and branches under kelix/ there").With(refused.Output)}
}
