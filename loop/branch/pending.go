package branch

import (
	"fmt"
	"strings"

	"kelix/loop/fault"
)

// OwnPrefix starts the names of the branches that kelix makes for a forge.
const OwnPrefix = "kelix/"

const pendingPrefix = OwnPrefix + "pending/"

// remoteBase is a base that only a forge may move.
type remoteBase struct {
	remote string
	// isElsewhere is set if the remote may be a fork, whose copy of the base says nothing.
	isElsewhere bool
	fetched     string // by this run
}

// OpenPending is Open for a base that a forge keeps. Its review branch holds what kelix
// has that the base lacks, and follows the remote's base and not the owner's copy.
func OpenPending(repo Repository, folder Folder, base, remote string, mayBeFork bool) (*Branch, error) {
	b, err := Open(repo, folder, base, "")
	if err != nil {
		return nil, err
	}
	b.Base, b.remoteBase = strings.TrimPrefix(b.Base, pendingPrefix), &remoteBase{remote: remote, isElsewhere: mayBeFork}
	if b.Base != detached && !strings.HasPrefix(b.Base, OwnPrefix) { // else it can only be read
		b.Name = pendingPrefix + b.Base
	}
	return b, nil
}

// IsPending reports whether it was opened so.
func (b *Branch) IsPending() bool { return b.remoteBase != nil && b.IsReview() }

// Title returns the name by which the owner knows the work.
func (b *Branch) Title() string {
	if b.IsPending() {
		return b.Base
	}
	return b.Name
}

func (b *Branch) refuseRequestBranch() error {
	if b.remoteBase != nil && strings.HasPrefix(b.Base, OwnPrefix) {
		return fault.New(fault.Setup, b.Base+" is the branch of a request, and cannot be the base of others", "switch to your main branch, or name it with --base or [git] base")
	}
	return nil
}

func (b *Branch) fetchedRef() string { return RefName("base", b.Base) }

// BaseTip returns the commit that a review branch follows.
func (b *Branch) BaseTip() (string, error) {
	if !b.IsPending() {
		return b.repo.Tip(b.Base)
	}
	tip, err := b.remoteTip()
	if err == nil && tip == "" {
		err = b.unpublished()
	}
	return tip, err
}

func (b *Branch) unpublished() error {
	return fault.New(fault.Setup, fmt.Sprintf("the forge has no branch %s, as far as this clone knows", b.Base),
		fmt.Sprintf("push it, or run git fetch %s; or name the branch that takes the requests with --base or [git] base", b.remoteBase.remote))
}

// remoteTip returns the base as kelix or the owner last fetched it, or "".
func (b *Branch) remoteTip() (string, error) {
	if b.remoteBase.fetched != "" {
		return b.remoteBase.fetched, nil
	}
	own, err := b.repo.Ref(b.fetchedRef())
	if err != nil || own != "" && b.remoteBase.isElsewhere {
		return own, err
	}
	owners, err := b.repo.Ref("refs/remotes/" + b.remoteBase.remote + "/" + b.Base)
	if err != nil || own == "" || owners == "" {
		return own + owners, err
	}
	if older, err := b.repo.MergeBase(own, owners); err != nil || older != own {
		return own, err
	}
	return owners, nil
}

// SawBase takes in the base's tip as it has just been fetched.
func (b *Branch) SawBase(tip string) error {
	if tip == "" {
		return b.unpublished()
	}
	seen, err := b.repo.Ref(b.fetchedRef())
	if err == nil && seen != tip {
		if err = b.refuseRewrittenBase(seen, tip); err == nil {
			err = b.repo.SetRef(b.fetchedRef(), tip)
		}
	}
	b.remoteBase.fetched = tip
	return err
}

// refuseRewrittenBase keeps a request from bringing back what somebody took off the base.
func (b *Branch) refuseRewrittenBase(seen, tip string) error {
	pending, err := b.repo.Tip(b.Name)
	if err != nil || seen == "" || pending == "" {
		return err
	}
	if isOnlyHere, err := b.isOnlyHere(seen, tip, pending); err != nil || !isOnlyHere {
		return err
	}
	return fault.New(fault.Owner, fmt.Sprintf("%s was rewritten on the forge: it no longer has %.10s, which %s is built on", b.Base, seen, b.Name),
		fmt.Sprintf("to start from the new history, run git push %s :refs/%s, and in each clone git branch -m %[2]s kelix/old; blocks and unmerged plan edits stay on that branch", b.remoteBase.remote, b.Name))
}

// FastForwardBase brings the owner's copy of the base up to the remote's, unless it has commits of its own.
func (b *Branch) FastForwardBase() error {
	theirs := Published{Remote: b.remoteBase.remote, Branch: b.Base, Tip: b.remoteBase.fetched}
	local, err := b.repo.Tip(b.Base)
	if err != nil || local == "" || local == theirs.Tip {
		return err
	}
	if older, err := b.repo.MergeBase(local, theirs.Tip); err != nil || older != local {
		return err
	}
	return b.moveToPublished(theirs, local, theirs.Tip, true)
}

// underOwnersEdits returns the remote's base, and its plan with what the owner has changed in their copy.
func (b *Branch) underOwnersEdits(local string, files Files, isToBuildOn bool) (tip string, merged Files, err error) {
	if tip, err = b.remoteTip(); err != nil || tip == "" || tip == local {
		return local, files, err
	}
	forkPoint, err := b.repo.MergeBase(local, tip)
	switch {
	case err != nil:
		return "", nil, err
	case forkPoint == tip && !isToBuildOn: // the owner has pulled since, or wants to see what their commits come to
		return local, files, nil
	case forkPoint == tip:
		return tip, files, nil
	}
	var sides [2]Files
	for i, commit := range []string{forkPoint, tip} {
		if sides[i], err = b.repo.PlanFiles(commit); err != nil {
			return "", nil, err
		}
	}
	merged, err = b.mergeShared(sides[0], sides[1], files)
	return tip, merged, err
}
