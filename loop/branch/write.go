package branch

import (
	"errors"
	"maps"
	"slices"

	"kelix/loop/fault"
	"kelix/planning"
)

// Change is what the runner writes to the plan.
type Change struct {
	Backlog string // "" leaves it as it is
	State   string // likewise
	// Edits are written in their order, before the backlog.
	Edits []Edit
	// Message asks for a plan commit. Without one, only a live plan is written:
	// the change must be one that the receipts can give again.
	Message string
	// Receipts is true if the message alone is worth a commit.
	Receipts bool
}

// Edit gives a file of the plan's folder a new text, or with "" removes it.
type Edit struct{ Name, Text string }

// edits returns all but the state, which is the runner's alone.
func (c Change) edits() []Edit {
	if c.Backlog == "" {
		return c.Edits
	}
	return append(slices.Clone(c.Edits), Edit{planning.BacklogFile, c.Backlog})
}

// With returns the snapshot's files as they are after a change.
func (s Snapshot) With(change Change) Files {
	files := maps.Clone(s.Files)
	for _, edit := range change.edits() {
		file := files[edit.Name]
		file.Text = edit.Text
		if files[edit.Name] = file; edit.Text == "" {
			delete(files, edit.Name)
		}
	}
	if change.State != "" {
		files[planning.StateFile] = File{Text: change.State}
	}
	return files
}

// Write makes a change to the plan that was read in the snapshot. It returns
// ErrMoved if the snapshot is out of date.
func (b *Branch) Write(s Snapshot, change Change) error {
	if change.Message != "" {
		if err := b.Writable(); err != nil {
			return err
		}
	}
	if s.Live {
		return b.writeLive(s, change)
	}
	if err := b.removeUncommittedWrites(); err != nil || change.Message == "" {
		return err
	}
	tree, err := b.repo.WithPlan(s.Tip, s.With(change))
	if err != nil {
		return err
	}
	commit, err := b.commit(s.Tip, tree, change)
	if err != nil {
		return err
	}
	return b.advance(s, commit)
}

func (b *Branch) writeLive(s Snapshot, change Change) error {
	if current, err := checkedOut(b.repo); err != nil {
		return err
	} else if current != b.Name {
		return ErrMoved
	}
	if err := b.replaceAll(s.Files, change.edits()); err != nil {
		return err
	}
	if change.Backlog != "" && change.Backlog != s.Files.Backlog() {
		b.noteWritten(planning.BacklogFile, s.Files.Backlog(), change.Backlog)
	}
	if change.State != "" && change.State != s.Files[planning.StateFile].Text {
		if err := b.folder.Write(planning.StateFile, change.State); err != nil {
			return err
		}
		b.noteWritten(planning.StateFile, s.Files[planning.StateFile].Text, change.State)
	}
	if change.Message == "" {
		return nil
	}
	clear(b.written)
	tree, err := b.repo.StagePlan(s.Tip)
	if err != nil {
		return err
	}
	commit, err := b.commit(s.Tip, tree, change)
	if err != nil || commit == s.Tip {
		return err
	}
	if err = b.repo.Move(b.Name, s.Tip, commit); errors.Is(err, ErrMoved) {
		b.undoEdits(s.Files, change.edits()) // the next try makes them anew
	}
	if err != nil {
		return err
	}
	return b.showReceiptFile(tree, change.Message, s.Tip)
}

// undoEdits leaves a file alone that the owner has saved meanwhile.
func (b *Branch) undoEdits(files Files, edits []Edit) {
	for _, edit := range slices.Backward(edits) {
		if old := files[edit.Name].Text; old != edit.Text {
			_ = b.folder.Replace(edit.Name, edit.Text, old)
		}
	}
}

// replaceAll makes all of the edits to the checkout's files, or none.
func (b *Branch) replaceAll(files Files, edits []Edit) error {
	for i, edit := range edits {
		if old := files[edit.Name].Text; old != edit.Text {
			if err := b.folder.Replace(edit.Name, old, edit.Text); err != nil {
				b.undoEdits(files, edits[:i])
				return err
			}
		}
	}
	return nil
}

// commit returns the tip itself if there is nothing to record.
func (b *Branch) commit(tip, tree string, change Change) (string, error) {
	if old, err := b.repo.Tree(tip); err != nil || old == tree && !change.Receipts {
		return tip, err
	}
	if b.IsReview() {
		return CommitToMerge(b.repo, tree, change.Message, tip)
	}
	return b.repo.Commit(tree, change.Message, tip)
}

// advance lands a commit that holds the snapshot's plan. The owner's edits
// count as merged even if the result is what the branch had before.
func (b *Branch) advance(s Snapshot, commit string) error {
	var err error
	if commit != s.Tip {
		err = b.repo.Advance(b.Name, s.Tip, commit)
	}
	if overlap, ok := errors.AsType[*OverlapError](err); ok {
		return fault.New(fault.Owner, "cannot update "+b.Name+": "+overlap.Error(), "commit or discard them where that branch is checked out")
	}
	if err != nil || s.owner == nil {
		return err
	}
	return b.rememberMerged(s.owner, commit)
}
