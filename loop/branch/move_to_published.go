package branch

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/planning"
)

// bridgeMessage marks a commit by which a branch goes over to plan commits that
// were made again. A checkout can fast-forward to it, and from it the branch
// moves on with no file to change, so a run that dies midway has lost nothing.
const bridgeMessage = planning.PlanCommitPrefix + "go over to what is published\n"

// tipAfterBridge returns a branch's tip, after taking it off a bridge.
func (b *Branch) tipAfterBridge(name string) (string, error) {
	tip, err := b.repo.Tip(name)
	if err != nil || tip == "" {
		return tip, err
	}
	c, err := b.repo.ReadCommit(tip)
	if err != nil || c.Message != bridgeMessage || len(c.Parents) != 2 {
		return tip, err
	}
	if err := b.repo.Move(name, tip, c.Parents[1]); err != nil || name != b.Name {
		return c.Parents[1], err
	}
	return c.Parents[1], b.moveMergedRef(c.Parents[1])
}

// moveMergedRef keeps the record of the owner's merged plan valid on a history
// whose plan commits were made again.
func (b *Branch) moveMergedRef(tip string) error {
	merged, err := b.repo.Ref(b.mergedRef())
	if err != nil || merged == "" {
		return err
	}
	owner, err := b.repo.PlanFiles(merged)
	if err != nil {
		return err
	}
	return b.rememberMerged(owner, tip)
}

// moveToPublished takes a branch and its checkout from one commit to another.
func (b *Branch) moveToPublished(theirs Published, from, to string, forward bool) error {
	if !forward {
		tree, err := b.repo.Tree(to)
		if err == nil {
			to, err = b.repo.Draft(tree, bridgeMessage, from, to)
		}
		if err != nil {
			return err
		}
	}
	err := b.advanceUnderEdits(theirs.Branch, from, to)
	if overlap, ok := errors.AsType[*OverlapError](err); ok {
		return fault.New(fault.Owner, fmt.Sprintf("cannot bring %s up to %s: %s", theirs.Branch, theirs, overlap), "commit, stash or move that; the next run goes on")
	}
	if err == nil {
		_, err = b.tipAfterBridge(theirs.Branch)
	}
	return err
}

// advanceUnderEdits fast-forwards a branch, and merges into the checkout's
// uncommitted plan what that brings. The files are merged first: after a crash
// the other order would look as if the owner had undone the others' edits.
func (b *Branch) advanceUnderEdits(name, from, to string) error {
	if current, err := checkedOut(b.repo); err != nil {
		return err
	} else if current != name || from == "" {
		return b.repo.Advance(name, from, to)
	}
	live, err := b.folder.Read()
	if err != nil {
		return err
	}
	edits, err := b.mergeUncommitted(from, to, live)
	if err != nil {
		return err
	}
	if err := b.replaceAll(live, edits); err != nil {
		return err
	}
	clear(b.written)
	var names []string
	for _, edit := range edits {
		names = append(names, edit.Name)
	}
	// Git leaves a file alone if the index already has what the merge would put there.
	if err = b.repo.StageFrom(to, names); err == nil {
		err = b.repo.Advance(name, from, to)
	}
	if err != nil {
		_ = b.repo.StageFrom(from, names) // the first error is the one to report
		b.undoEdits(live, edits)
	}
	return err
}

// mergeUncommitted returns the merged text of each plan file that has changed
// both in the checkout and between two commits.
func (b *Branch) mergeUncommitted(from, to string, live Files) (edits []Edit, err error) {
	was, err := b.repo.PlanFiles(from)
	if err != nil {
		return nil, err
	}
	next, err := b.repo.PlanFiles(to)
	if err != nil {
		return nil, err
	}
	merged, err := b.mergeShared(was, next, live)
	for _, name := range namesIn(was, next) {
		if was[name] != next[name] && was[name] != live[name] {
			edits = append(edits, Edit{name, merged[name].Text})
		}
	}
	return edits, err
}

func namesIn(sides ...Files) []string {
	all := Files{}
	for _, side := range sides {
		maps.Copy(all, side)
	}
	return slices.Sorted(maps.Keys(all))
}

func (b *Branch) mergeCommitted(ancestor, published, local string) (_ Files, err error) {
	var sides [3]Files
	for i, commit := range []string{ancestor, published, local} {
		if sides[i], err = b.repo.PlanFiles(commit); err != nil {
			return nil, err
		}
	}
	return b.mergeShared(sides[0], sides[1], sides[2])
}

// mergeShared merges this clone's plan with the published one. An edited file
// outlives its removal on the other side.
func (b *Branch) mergeShared(ancestor, published, local Files) (Files, error) {
	merged := Files{}
	for _, name := range namesIn(published, local) {
		was, existed := ancestor[name]
		theirs, isThere := published[name]
		ours, isHere := local[name]
		file, exists := ours, isHere
		switch {
		case theirs == was && isThere == existed:
		case ours == was && isHere == existed || !isHere || isThere && name == planning.StateFile:
			file, exists = theirs, isThere
		case isThere && theirs != ours && !strings.Contains(was.Text+theirs.Text+ours.Text, "\x00"):
			if ours.Encoding == was.Encoding {
				file.Encoding = theirs.Encoding
			}
			var err error
			if file.Text, err = b.mergeSharedText(name, was.Text, theirs.Text, ours.Text); err != nil {
				return nil, err
			}
		}
		if exists {
			merged[name] = file
		}
	}
	return merged, nil
}

func (b *Branch) mergeSharedText(name, ancestor, published, local string) (merged string, err error) {
	plain := strings.NewReplacer("\r\n", "\n").Replace
	if name == planning.BacklogFile {
		merged, err = planning.MergeShared(plain(ancestor), plain(published), plain(local), b.repo.MergeText)
	} else {
		merged, err = b.repo.MergeText(ancestor, published, local)
	}
	if strings.Contains(local, "\r\n") {
		merged = strings.ReplaceAll(merged, "\n", "\r\n")
	}
	return merged, err
}
