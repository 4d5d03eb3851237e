package branch

import (
	"slices"
	"strings"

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
}

// Read takes a snapshot. It changes nothing.
func (b *Branch) Read() (Snapshot, error) {
	current, err := checkedOut(b.repo)
	if err != nil {
		return Snapshot{}, err
	}
	if b.IsReview() && current != b.Name {
		return b.readReview(current)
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

// history returns the receipts that the tips reach, as if each were merged
// into those before it.
func (b *Branch) history(tips ...string) (*planning.Receipts, error) {
	key := strings.Join(tips, " ")
	if b.receipts != nil && (key == b.readTo || len(tips) == 1 && b.extend(key)) {
		b.readTo = key
		return b.receipts, nil
	}
	receipts := &planning.Receipts{}
	var seen []string
	for _, tip := range strings.Fields(key) {
		if err := b.repo.Walk(tip, seen, receipts.Add); err != nil {
			return nil, err
		}
		seen = append(seen, tip)
	}
	b.receipts, b.readTo = receipts, key
	return receipts, nil
}

// extend adds the few commits that a branch gains between two iterations, and
// reports whether that was all that happened to it.
func (b *Branch) extend(tip string) bool {
	const most = 16
	var added []planning.Commit
	for tip != b.readTo {
		commit, err := b.repo.ReadCommit(tip)
		if err != nil || len(commit.Parents) != 1 || len(added) == most {
			return false // reading it all again meets any lasting error too
		}
		added, tip = append(added, commit), commit.Parents[0]
	}
	for _, commit := range slices.Backward(added) {
		b.receipts.Add(commit)
	}
	return true
}
