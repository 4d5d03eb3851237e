package branch

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/planning"
)

// Published is a branch as a remote has it.
type Published struct {
	Remote, Branch string
	Tip            string // "" if the remote lacks the branch
}

func (p Published) String() string { return p.Remote + "/" + p.Branch }

// CatchUp makes the local branch of that name hold all that is published, and
// returns its tip, which a push would then fast-forward the remote to.
func (b *Branch) CatchUp(theirs Published) (string, error) {
	tip, err := b.tipAfterBridge(theirs.Branch)
	if err != nil {
		return "", err
	}
	if tip == theirs.Tip || theirs.Tip == "" {
		return tip, b.Saw(theirs)
	}
	if err := b.Writable(); err != nil {
		return "", err
	}
	next, forward, err := b.combineWithPublished(tip, theirs)
	if err == nil && next != tip {
		err = b.moveToPublished(theirs, tip, next, forward)
	}
	if err != nil {
		return "", err
	}
	return next, b.Saw(theirs)
}

func (p Published) seenRef() string { return RefName("seen", p.Remote, p.Branch) }

// Saw remembers what was published, so that a rewritten history is noticed.
func (b *Branch) Saw(theirs Published) error { return b.repo.SetRef(theirs.seenRef(), theirs.Tip) }

// combineWithPublished returns a commit that holds both sides, and whether it descends from the tip.
func (b *Branch) combineWithPublished(tip string, theirs Published) (next string, forward bool, err error) {
	if tip == "" {
		return theirs.Tip, true, nil
	}
	forkPoint, err := b.repo.MergeBase(tip, theirs.Tip)
	switch {
	case err != nil || forkPoint == tip:
		return theirs.Tip, true, err
	case forkPoint == "":
		return "", false, fault.New(fault.Setup, fmt.Sprintf("%s and %s share no history", theirs.Branch, theirs), "see that [git] remote names this project's remote; in a shallow clone, run git fetch --unshallow")
	}
	if err := b.refuseRewritten(tip, forkPoint, theirs); err != nil || forkPoint == theirs.Tip {
		return tip, true, err
	}
	var own []planning.Commit
	if err := b.repo.Walk(tip, []string{theirs.Tip}, func(c planning.Commit) { own = append(own, c) }); err != nil {
		return "", false, err
	}
	if slices.ContainsFunc(own, func(c planning.Commit) bool { return !b.isPlanCommit(c) }) {
		next, err = b.mergePublished(forkPoint, tip, theirs)
		return next, true, err
	}
	next = theirs.Tip
	for i := 0; i < len(own) && err == nil; i++ {
		next, err = b.replayPlanCommit(own[i], next)
	}
	return next, false, err
}

// refuseRewritten keeps commits that somebody took off the remote from going
// back there.
func (b *Branch) refuseRewritten(tip, forkPoint string, theirs Published) error {
	seen, err := b.repo.Ref(theirs.seenRef())
	if err != nil || seen == "" || seen == forkPoint {
		return err
	}
	if isOnlyHere, err := b.isOnlyHere(seen, theirs.Tip, tip); err != nil || !isOnlyHere {
		return err
	}
	return fault.New(fault.Owner, fmt.Sprintf("%s was rewritten: it no longer has %.10s, which %s has here", theirs, seen, theirs.Branch),
		fmt.Sprintf("to follow it, run git reset --keep %.10s on %s; to undo that, push %s yourself", theirs.Tip, theirs.Branch, theirs.Branch))
}

// isOnlyHere reports whether a commit is in the local history, and not in the published one.
func (b *Branch) isOnlyHere(commit, published, local string) (bool, error) {
	if kept, err := b.repo.MergeBase(commit, published); err != nil || kept == commit {
		return false, err
	}
	here, err := b.repo.MergeBase(commit, local)
	return here == commit, err
}

// isPlanCommit errs on the side of leaving a commit as it is.
func (b *Branch) isPlanCommit(c planning.Commit) bool {
	if len(c.Parents) != 1 || !strings.HasPrefix(c.Message, planning.PlanCommitPrefix) {
		return false
	}
	same, err := b.sameCode(c.Parents[0], c.Hash)
	return same && err == nil
}

func (b *Branch) sameCode(one, other string) (bool, error) {
	before, err := b.repo.Code(one)
	if err != nil {
		return false, err
	}
	after, err := b.repo.Code(other)
	return before == after, err
}

// replayPlanCommit makes a plan commit again on another, which it returns if nothing is
// left to say.
func (b *Branch) replayPlanCommit(c planning.Commit, onto string) (string, error) {
	files, err := b.mergeCommitted(c.Parents[0], onto, c.Hash)
	if err != nil {
		return "", err
	}
	tree, err := b.repo.WithPlan(onto, files)
	if err != nil {
		return "", err
	}
	same, err := b.sameCode(c.Hash, onto)
	if err != nil {
		return "", err
	}
	if !same {
		c.Message = planning.WithoutVerdicts(c.Message)
	}
	return b.commit(onto, tree, Change{Message: c.Message, Receipts: planning.HasReceipts(c.Message)})
}

func (b *Branch) mergePublished(forkPoint, tip string, theirs Published) (string, error) {
	tree, conflicts, err := b.repo.Merge(theirs.Tip, tip)
	if err != nil {
		return "", err
	}
	files, err := b.mergeCommitted(forkPoint, theirs.Tip, tip)
	if err != nil {
		return "", err
	}
	conflicts = slices.DeleteFunc(conflicts, func(path string) bool {
		name, inFolder := strings.CutPrefix(path, planning.Folder+"/")
		_, isMerged := files[name]
		return inFolder && isMerged
	})
	if len(conflicts) > 0 {
		return "", fault.New(fault.Owner, fmt.Sprintf("%s conflicts with %s in %s", theirs.Branch, theirs, planning.List(conflicts)),
			fmt.Sprintf("on %s, run git pull --no-rebase %s %s and resolve that", theirs.Branch, theirs.Remote, theirs.Branch))
	}
	if tree, err = b.repo.WithPlan(tree, files); err != nil {
		return "", err
	}
	// The published side comes first, so that the remote's first-parent history only grows.
	return b.repo.Commit(tree, planning.Message(planning.PlanCommitPrefix+"merge a clone's "+theirs.Branch+" into "+theirs.String(), ""), theirs.Tip, tip)
}
