package branch

import (
	"kelix/planning"
)

// Snapshot is the branch and its plan at one moment.
type Snapshot struct {
	Tip      string
	Files    Files
	Receipts *planning.Receipts
	// Live is true if the plan is the checkout's, so that it can be written
	// without a commit.
	Live bool

	owner Files // on a review branch, the owner's side of Files
	// OwnersCopy is then the plan as the owner has it before them.
	OwnersCopy planning.OwnersCopy
}

// Read takes a snapshot. It changes nothing.
func (b *Branch) Read() (Snapshot, error) {
	current, err := checkedOut(b.repo)
	if err != nil {
		return Snapshot{}, err
	}
	if b.IsReview() && current != b.Name {
		return b.readReview(current, b.followed != "")
	}
	s := Snapshot{Live: current == b.Name}
	if s.Tip, s.Files, err = b.planOf(b.Name, current); err != nil {
		return Snapshot{}, err
	}
	s.Receipts, err = b.history(s.Tip)
	return s, err
}

// planOf returns a branch's tip and its plan: the checkout's if that is on
// the branch, else the committed one.
func (b *Branch) planOf(name, current string) (tip string, files Files, err error) {
	switch tip, err = b.repo.Tip(name); {
	case err != nil:
	case name == current:
		files, err = b.folder.Read()
	case tip == "":
		err = noSuchBranch(name)
	default:
		files, err = b.repo.PlanFiles(tip)
	}
	return tip, files, err
}
