package branch

import (
	"fmt"

	"kelix/loop/fault"
	"kelix/planning"
)

// mergedRef holds the owner's plan as it was last merged into the review
// branch. Git has no other record of edits that were never committed.
func (b *Branch) mergedRef() string { return RefName("merged", b.Name) }

func (b *Branch) rememberMerged(owner Files, at string) error {
	tree, err := b.repo.WithPlan(at, owner)
	if err != nil {
		return err
	}
	draft, err := b.repo.Draft(tree, "kelix: the owner's plan as merged\n", at)
	if err != nil {
		return err
	}
	return b.repo.SetRef(b.mergedRef(), draft)
}

// readReview takes the owner's commits for the base's only if it is not to be built on.
func (b *Branch) readReview(current string, isToBuildOn bool) (Snapshot, error) {
	baseTip, owner, err := b.planOf(b.Base, current)
	s := Snapshot{OwnersCopy: planning.OwnersCopy{Texts: owner.Texts(), Branch: b.Name}}
	if err == nil && b.IsPending() {
		baseTip, owner, err = b.underOwnersEdits(baseTip, owner, isToBuildOn)
	}
	if err != nil {
		return Snapshot{}, err
	}
	s.Files, s.owner = owner, owner
	if s.Tip, err = b.repo.Tip(b.Name); err != nil {
		return Snapshot{}, err
	}
	if s.Tip == "" {
		s.Tip = baseTip
		s.Receipts, err = b.history(baseTip)
		return s, err
	}
	tips, forkPoint := []string{s.Tip}, b.followed
	if forkPoint == "" {
		// No run has merged the base yet, so read as if one had.
		tips = append(tips, baseTip)
		if forkPoint, err = b.forkPoint(s.Tip, baseTip); err != nil {
			return Snapshot{}, err
		}
	}
	if s.Receipts, err = b.history(tips...); err != nil {
		return Snapshot{}, err
	}
	s.Files, err = b.mergedPlan(s, forkPoint)
	return s, err
}

func (b *Branch) forkPoint(tip, baseTip string) (string, error) {
	forkPoint, err := b.repo.MergeBase(tip, baseTip)
	if err == nil && forkPoint == "" {
		err = fault.New(fault.Setup, fmt.Sprintf("the branches %s and %s share no history", b.Name, b.Base), "name another review branch; in a shallow clone, run git fetch --unshallow")
	}
	return forkPoint, err
}

func (b *Branch) mergedPlan(s Snapshot, forkPoint string) (Files, error) {
	ancestor := forkPoint
	merged, err := b.repo.Ref(b.mergedRef())
	if err != nil {
		return nil, err
	}
	if merged != "" && forkPoint != s.Tip {
		draft, err := b.repo.ReadCommit(merged)
		if err != nil {
			return nil, err
		}
		// If the branch was reset or rebased, the record is of another history.
		for _, parent := range draft.Parents {
			if reached, err := b.isInHistory(parent); err != nil {
				return nil, err
			} else if reached {
				ancestor = merged
			}
		}
	}
	was, err := b.repo.PlanFiles(ancestor)
	if err != nil {
		return nil, err
	}
	onBranch, err := b.repo.PlanFiles(s.Tip)
	if err != nil {
		return nil, err
	}
	return b.mergeFiles(was, onBranch, s.owner)
}
