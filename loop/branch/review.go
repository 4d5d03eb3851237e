package branch

import (
	"fmt"
	"slices"
	"strings"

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

func (b *Branch) readReview(current string) (Snapshot, error) {
	baseTip, owner, err := b.planOf(b.Base, current)
	if err != nil {
		return Snapshot{}, err
	}
	s := Snapshot{Files: owner, owner: owner}
	if s.Tip, err = b.repo.Tip(b.Name); err != nil {
		return Snapshot{}, err
	}
	if s.Tip == "" {
		s.Tip = baseTip
		s.Receipts, err = b.history(baseTip)
		return s, err
	}
	tips, fork := []string{s.Tip}, b.followed
	if fork == "" {
		// No run has merged the base yet, so read as if one had.
		tips = append(tips, baseTip)
		if fork, err = b.fork(s.Tip, baseTip); err != nil {
			return Snapshot{}, err
		}
	}
	if s.Receipts, err = b.history(tips...); err != nil {
		return Snapshot{}, err
	}
	s.Files, err = b.mergedPlan(s, fork)
	return s, err
}

func (b *Branch) fork(tip, baseTip string) (string, error) {
	fork, err := b.repo.MergeBase(tip, baseTip)
	if err == nil && fork == "" {
		err = fault.New(fault.Setup, fmt.Sprintf("the branches %s and %s share no history", b.Name, b.Base), "name another review branch; in a shallow clone, run git fetch --unshallow")
	}
	return fork, err
}

func (b *Branch) mergedPlan(s Snapshot, fork string) (Files, error) {
	ancestor := fork
	merged, err := b.repo.Ref(b.mergedRef())
	if err != nil {
		return nil, err
	}
	if merged != "" && fork != s.Tip {
		draft, err := b.repo.ReadCommit(merged)
		if err != nil {
			return nil, err
		}
		// If the branch was reset or rebased, the record is of another history.
		if slices.ContainsFunc(draft.Parents, s.Receipts.Contains) {
			ancestor = merged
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
	return mergeFiles(was, onBranch, s.owner)
}

// Follow creates the review branch, or merges the base into it.
func (b *Branch) Follow() error {
	if !b.IsReview() {
		return nil
	}
	if err := b.Writable(); err != nil {
		return err
	}
	baseTip, err := b.repo.Tip(b.Base)
	if err != nil {
		return err
	}
	if err := b.catchUp(baseTip); err != nil {
		return err
	}
	b.followed = baseTip
	return b.repo.SetBase(b.Name, b.Base)
}

func (b *Branch) catchUp(baseTip string) error {
	tip, err := b.repo.Tip(b.Name)
	fork := ""
	if err == nil && tip != "" {
		fork, err = b.fork(tip, baseTip)
	}
	switch {
	case err != nil || fork == baseTip && fork != tip:
		return err
	case fork != tip:
		return b.mergeBase(baseTip)
	}
	// The base holds all that the branch does, so the branch starts afresh.
	if err := b.repo.SetRef(b.mergedRef(), ""); err != nil || tip == baseTip {
		return err
	}
	return b.advance(Snapshot{Tip: tip}, baseTip)
}

func (b *Branch) mergeBase(baseTip string) error {
	current, err := checkedOut(b.repo)
	if err != nil {
		return err
	}
	s, err := b.readReview(current)
	if err != nil {
		return err
	}
	tree, conflicts, err := b.repo.Merge(s.Tip, baseTip)
	if err != nil {
		return err
	}
	conflicts = slices.DeleteFunc(conflicts, func(path string) bool {
		name, inFolder := strings.CutPrefix(path, planning.Folder+"/")
		return inFolder && IsPlanFile(name)
	})
	if len(conflicts) > 0 {
		return fault.New(fault.Owner, fmt.Sprintf("%s conflicts with %s in %s", b.Name, b.Base, planning.List(conflicts)),
			fmt.Sprintf("merge %s into %s by hand, or delete %s to start over", b.Base, b.Name, b.Name))
	}
	if tree, err = b.repo.WithPlan(tree, s.Files); err != nil {
		return err
	}
	commit, err := b.repo.Commit(tree, fmt.Sprintf("kelix: merge %s into %s\n", b.Base, b.Name), s.Tip, baseTip)
	if err != nil {
		return err
	}
	return b.advance(s, commit)
}
