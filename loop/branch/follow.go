package branch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/planning"
)

// ErrConflict is wrapped in the error of a base that cannot be merged into the review branch.
var ErrConflict = errors.New("conflict")

type conflict struct{ error }

func (c conflict) Unwrap() []error { return []error{c.error, ErrConflict} }

// Follow creates the review branch, or merges the base into it.
func (b *Branch) Follow() error {
	if !b.IsReview() {
		return nil
	}
	if err := b.Writable(); err != nil {
		return err
	}
	baseTip, err := b.BaseTip()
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
	forkPoint := ""
	if err == nil && tip != "" {
		forkPoint, err = b.forkPoint(tip, baseTip)
	}
	switch {
	case err != nil || forkPoint == baseTip && forkPoint != tip:
		return err
	case forkPoint != tip:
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
	s, err := b.readReview(current, true)
	if err != nil {
		return err
	}
	if s.Receipts.Abridged() {
		if s.Receipts, err = b.whole(strings.Split(b.readTo, "+")); err != nil {
			return err
		}
	}
	var own []planning.Commit
	if err := b.repo.Walk(s.Tip, []string{baseTip}, func(c planning.Commit) { own = append(own, c) }); err != nil {
		return err
	}
	tree, conflicts, err := b.mergeCode(s, baseTip, own)
	if err != nil {
		return err
	}
	conflicts = slices.DeleteFunc(conflicts, func(path string) bool {
		name, inFolder := strings.CutPrefix(path, planning.Folder+"/")
		return inFolder && IsPlanFile(name)
	})
	if len(conflicts) > 0 {
		return conflict{fault.New(fault.Owner, fmt.Sprintf("%s conflicts with %s in %s", b.Name, b.Base, planning.List(conflicts)),
			fmt.Sprintf("merge %s into %s by hand, or delete %s to start over", b.Base, b.Name, b.Name))}
	}
	if tree, err = b.repo.WithPlan(tree, s.Files); err != nil {
		return err
	}
	commit, err := b.repo.Commit(tree, planning.Message(planning.PlanCommitPrefix+"merge "+b.Base+" into "+b.Name, ""), s.Tip, baseTip)
	// Squashing the branch again would repeat the receipts that the base has
	// reverted, and not the reverts, unless the branch says them too.
	if reverts := s.Receipts.RevertedElsewhere(own); err == nil && len(reverts) > 0 {
		commit, err = b.repo.Commit(tree, planning.Message(planning.PlanCommitPrefix+"note what "+b.Base+" has reverted", "", reverts...), commit)
	}
	if err != nil {
		return err
	}
	return b.advance(s, commit)
}

// mergeCode merges the base as if it had truly merged those of the branch's
// own commits that it took by squash or rebase. Git would otherwise see later
// changes to that work as conflicts, and a revert of it as no change at all.
func (b *Branch) mergeCode(s Snapshot, baseTip string, own []planning.Commit) (tree string, conflicts []string, err error) {
	if taken := s.Receipts.LastTaken(own); taken != "" {
		if tree, err = b.repo.Tree(baseTip); err == nil {
			baseTip, err = b.repo.Draft(tree, "as if merged", baseTip, taken)
		}
		if err != nil {
			return "", nil, err
		}
	}
	return b.repo.Merge(s.Tip, baseTip)
}
