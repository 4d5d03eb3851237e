// Package branch knows where work lands and where the plan for it is kept: in
// the owner's checkout while that is on the branch, and otherwise in the
// branch's own commits.
package branch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"kelix/loop/fault"
	"kelix/planning"
)

// ErrMoved means that the branch or the backlog changed since it was read.
var ErrMoved = errors.New("the branch or the backlog changed meanwhile")

// OverlapError means that moving the branch would overwrite the owner's files.
type OverlapError struct{ Paths []string }

func (e *OverlapError) Error() string {
	return "uncommitted changes to " + planning.List(e.Paths) + " are in the way"
}

// reader reads branches and commits.
type reader interface {
	// Tip returns "" for a branch that does not exist.
	Tip(branch string) (string, error)
	// CheckedOut returns "" while the checkout is on no branch.
	CheckedOut() (string, error)
	// Operation names the merge, rebase or the like that the owner has begun on
	// the branch, or in the checkout for "HEAD".
	Operation(branch string) string
	CheckName(branch string) error
	// MainLine returns a commit and its line of first parents, up to a number.
	MainLine(tip string, most int) ([]string, error)
	// Walk visits all that the tip reaches and the others do not. A commit comes
	// after all that its first parent reaches, and then all that the others do.
	Walk(tip string, others []string, visit func(planning.Commit)) error
	ReadCommit(hash string) (planning.Commit, error)
	MergeBase(a, b string) (string, error)
	// MergeText keeps both sides' lines where they conflict.
	MergeText(ancestor, ours, theirs string) (string, error)
	PlanFiles(treeish string) (Files, error)
	// Code identifies a tree's content outside the plan's folder.
	Code(treeish string) (string, error)
	Ref(name string) (string, error)
	BaseOf(branch string) (string, error)
}

// writer makes commits and moves branches.
type writer interface {
	// Advance fast-forwards a branch, and any checkout of it, if it is still
	// at from; that is "" for a new branch.
	Advance(branch, from, to string) error
	// MendCheckout repairs what a race with such a move has left in the checkout.
	MendCheckout(branch string)
	// Move is Advance for a commit whose changes the checkout's files have already.
	Move(branch, from, to string) error
	Commit(tree, message string, parents ...string) (string, error)
	// Draft makes a commit that is not meant for a branch, and so not signed.
	Draft(tree, message string, parents ...string) (string, error)
	Merge(ours, theirs string) (tree string, conflicts []string, err error)
	// WithPlan returns a tree with the files, except ignored ones, as its plan.
	WithPlan(treeish string, files Files) (tree string, err error)
	// StagePlan returns the tip's tree with the checkout's plan, for Move to stage.
	StagePlan(tip string) (tree string, err error)
	// StageFrom stages files of the plan as a commit has them.
	StageFrom(commit string, names []string) error
	Tree(commit string) (string, error)
	// SetRef deletes the ref if the hash is "".
	SetRef(name, hash string) error
	SetBase(branch, base string) error
}

// Repository is the owner's git repository.
type Repository interface {
	reader
	receiptCache
	writer
}

// Folder is the plan's folder in the owner's checkout.
type Folder interface {
	Read() (Files, error)
	// Replace returns ErrMoved, and changes nothing, if the file no longer has
	// the old text. No text stands for no file.
	Replace(name, old, text string) error
	Write(name, text string) error
}

// Branch is where work lands.
type Branch struct {
	Name string
	Base string // the same as Name, unless that is a review branch

	repo       Repository
	folder     Folder
	remoteBase *remoteBase // nil without a forge
	followed   string      // the base's tip as this run merged it
	receipts   *planning.Receipts
	written    map[string]written
	readTo     string          // the tips that the receipts cover
	reached    map[string]bool // commits of that history that abridged receipts lack
}

// Open finds the branch from a pinned base and a review branch, either of
// which may be "".
func Open(repo Repository, folder Folder, base, review string) (*Branch, error) {
	var err error
	for _, name := range []string{base, review} {
		if name != "" && err == nil {
			err = repo.CheckName(name)
		}
	}
	if err == nil && review != "" {
		var remembered string
		remembered, err = repo.BaseOf(review)
		base = cmp.Or(base, remembered)
	}
	if err == nil && base == "" {
		base, err = checkedOut(repo)
	}
	if err != nil {
		return nil, err
	}
	return &Branch{Name: cmp.Or(review, base), Base: base, repo: repo, folder: folder, written: map[string]written{}}, nil
}

// detached stands for the branch while the checkout is on none. Its plan can
// be read, as CI does, but nothing can land on it.
const detached = "HEAD"

func checkedOut(repo Repository) (string, error) {
	name, err := repo.CheckedOut()
	return cmp.Or(name, detached), err
}

// IsReview reports whether work lands beside the base instead of on it.
func (b *Branch) IsReview() bool { return b.Name != b.Base }

func (b *Branch) refuseOperation(name string) error {
	if operation := b.repo.Operation(name); operation != "" {
		return fault.New(fault.Later, "the checkout is in the middle of a "+operation, "finish or abort it, then try again; a scheduled run goes on by itself")
	}
	return nil
}

// Editable returns the fault, if any, that forbids changing the checkout's files now. In
// the middle of a merge or a rebase, they are not the branch's, and an abort would lose the edit.
func (b *Branch) Editable() error { return b.refuseOperation(detached) }

// Writable returns the fault, if any, that forbids moving the branch now.
func (b *Branch) Writable() error {
	if err := b.refuseRequestBranch(); err != nil {
		return err
	}
	for _, name := range slices.Compact([]string{b.Base, b.Name}) {
		if err := b.refuseOperation(name); err != nil {
			return err
		}
	}
	if b.Base == detached {
		if current, err := checkedOut(b.repo); err != nil || current != detached {
			return cmp.Or[error](err, fault.New(fault.Later, "the checkout was on no branch a moment ago, as in a rebase", "try again"))
		}
		return fault.New(fault.Setup, "the checkout is on no branch (detached HEAD)", "switch to a branch, or name one with --base")
	}
	if tip, err := b.repo.Tip(b.Base); err != nil || tip != "" {
		return err
	}
	if current, err := checkedOut(b.repo); err != nil || current != b.Base {
		return cmp.Or(err, noSuchBranch(b.Base))
	}
	return fault.New(fault.Setup, fmt.Sprintf("the branch %s has no commit yet", b.Base), `commit first: git add -A && git commit -m "Start"`)
}

func noSuchBranch(name string) error {
	return fault.New(fault.Setup, fmt.Sprintf("there is no branch %q", name), "name an existing branch with --base or [git] base")
}

// Land puts a commit on the branch, if that is still at the tip.
func (b *Branch) Land(tip, commit string) error {
	if err := b.Writable(); err != nil {
		return err
	}
	return b.repo.Advance(b.Name, tip, commit)
}
