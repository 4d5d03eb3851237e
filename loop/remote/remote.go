// Package remote is how clones share a branch with no server but a git remote:
// who works on what, and the pushes by which work lands.
package remote

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"kelix/loop/branch"
	"kelix/loop/fault"
)

// ErrRaced means that a push found a ref changed, or being changed.
var ErrRaced = errors.New("another push came in between")

// RefusedError is a push that the remote, or a hook, would not take.
type RefusedError struct{ Output string }

func (e *RefusedError) Error() string { return "the push was refused" }

// Ref is a ref of the remote's, with its commit's subject.
type Ref struct{ Hash, Subject string }

// Update is one ref of a push. It is set if it is still at Old, where "" stands for
// no ref. A branch with no Old only ever goes forward.
type Update struct {
	Ref, Old, New string
	// HasCode is set if it brings work outside refs/heads, which the owner's hook has to see too.
	HasCode bool
}

// Link reaches a remote. It is called from more than one goroutine, though
// never from two at once. A remote that does not answer is a fault for later.
type Link interface {
	// Fetch brings the refs whose names have one of the prefixes.
	Fetch(prefixes ...string) (map[string]Ref, error)
	// Push makes all of the updates or none.
	Push(updates ...Update) error
	// Note makes a commit with nothing but a subject.
	Note(subject string) (hash string, err error)
	// Reaches reports whether a commit is in a tip's history.
	Reaches(tip, commit string) bool
}

// Clone is who makes a claim.
type Clone struct {
	ID   string
	Host string // for people to read
}

// Settings say what is shared, and by whom.
type Settings struct {
	Name         string // the remote's
	Branch, Base string
	Clone        Clone
	Lease        time.Duration
	// RequestBranch is set only with a forge. It is for the request that is not one task's.
	RequestBranch string
	// HasWork is set if tasks then still land on the branch, which otherwise has little but the plan.
	HasWork bool
}

// Remote is one run's knowledge of the remote. It is safe for concurrent use.
type Remote struct {
	Settings
	link Link

	// mu is held through each exchange, so that a renewal cannot change a claim
	// under the push that gives it up.
	mu     sync.Mutex
	refs   map[string]Ref
	tips   map[string]string
	claims map[Key]Claim
	taken  map[Key]bool // the claims that this run has made, and renews
}

// New returns a remote of which nothing is known yet.
func New(link Link, settings Settings) *Remote {
	return &Remote{Settings: settings, link: link, tips: map[string]string{}, claims: map[Key]Claim{}, taken: map[Key]bool{}}
}

const branchRefPrefix = "refs/heads/"

// mostPushTries bounds the pushes that lose a race and yet find nothing changed.
const mostPushTries = 8

// Fetch brings the branch, its base and the claims.
func (r *Remote) Fetch() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.fetch()
}

func (r *Remote) fetch() error {
	refs, err := r.link.Fetch(append([]string{r.sharedRef(), branchRefPrefix + r.Base, r.ref("")}, r.forgePrefixes()...)...)
	if err != nil {
		return err
	}
	r.refs, r.tips[r.Branch], r.tips[r.Base] = refs, refs[r.sharedRef()].Hash, refs[branchRefPrefix+r.Base].Hash
	clear(r.claims)
	for name, ref := range refs {
		if key, ok := strings.CutPrefix(name, r.ref("")); ok {
			if err := refuseNewer(name, ref); err != nil {
				return err
			}
			r.claims[Key(key)] = parseClaim(Key(key), ref)
		}
	}
	for key := range r.taken {
		if !r.owns(key) {
			delete(r.taken, key)
		}
	}
	return nil
}

// Published returns the branch or its base as last seen.
func (r *Remote) Published(name string) branch.Published {
	r.mu.Lock()
	defer r.mu.Unlock()
	return branch.Published{Remote: r.Name, Branch: name, Tip: r.tips[name]}
}

// ErrLost means that the claim on some work is no longer this clone's.
var ErrLost = errors.New("its lease ran out, and another clone has taken it over")

// ErrRefused is wrapped in the error of a push that the branch would not take.
var ErrRefused = errors.New("refused")

// Push fast-forwards the remote's branch to a commit, and in the same step gives
// up the claims on the work in it. It returns branch.ErrMoved if the branch has
// gone on, and ErrLost if one of the claims has.
func (r *Remote) Push(commit string, keys ...Key) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for range mostPushTries {
		released, err := r.releases(keys)
		if err != nil {
			return err
		}
		updates := append([]Update{{Ref: r.sharedRef(), New: commit}}, released...)
		if r.isForForge() {
			updates[0].Old, updates[0].HasCode = r.tips[r.Branch], r.HasWork
		}
		if tip := r.tips[r.Branch]; tip != "" && !r.link.Reaches(commit, tip) {
			return branch.ErrMoved
		}
		before := r.tips[r.Branch]
		failure := r.link.Push(updates...)
		if failure == nil {
			r.tips[r.Branch] = commit
			r.forget(keys...)
			return nil
		}
		// Only the remote can say what became of a push whose answer was lost.
		if err := r.fetch(); err != nil {
			return err
		}
		tip := r.tips[r.Branch]
		if tip != "" && r.link.Reaches(tip, commit) {
			return nil
		}
		if tip == before && !errors.Is(failure, ErrRaced) {
			return r.branchRefusal(failure)
		}
	}
	return r.busyError()
}

// releases returns the updates that give up claims.
func (r *Remote) releases(keys []Key) (updates []Update, err error) {
	for _, key := range keys {
		if !r.taken[key] {
			return nil, ErrLost
		}
		updates = append(updates, Update{Ref: r.ref(key), Old: r.claims[key].hash})
	}
	return updates, nil
}

func (r *Remote) branchRefusal(err error) error {
	refused, ok := errors.AsType[*RefusedError](err)
	if !ok || r.isForForge() {
		return r.refsRefusal(err, r.sharedRef())
	}
	return refusal{fault.New(fault.Owner, fmt.Sprintf("the push to %s/%s was refused", r.Name, r.Branch),
		"verified work is kept; allow the push, or land on a branch that is not protected with --branch NAME").With(refused.Output)}
}

// refusal is a fault that is also ErrRefused.
type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, ErrRefused} }

func (r *Remote) busyError() error {
	return fault.New(fault.Later, "other pushes to "+r.Name+" keep coming in between", "the next run goes on; if this lasts, look for a stale .lock file in the remote")
}
