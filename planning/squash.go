package planning

import (
	"cmp"
	"slices"
	"strings"
)

// LastTaken returns the last of a review branch's own commits up to which the
// rest of the history has copies of all its work, or "".
func (r *Receipts) LastTaken(own []Commit) string {
	isOwn, oldest := map[string]bool{}, r.length
	for _, commit := range own {
		isOwn[commit.Hash] = true
		if record := r.commits[commit.Hash]; record != nil {
			oldest = min(oldest, record.order)
		}
	}
	copied := map[string]bool{} // the lines of the later messages that hold receipts
	for _, record := range r.commits {
		if record.order > oldest && !isOwn[record.hash] {
			for _, line := range record.lines {
				copied[line] = true
			}
		}
	}
	taken := ""
	for _, commit := range own {
		subject, _, _ := strings.Cut(commit.Message, "\n")
		if strings.HasPrefix(subject, PlanCommitPrefix) {
			continue
		}
		if !copied[trimBullets(subject)] || len(commit.Parents) != 1 {
			break
		}
		taken = commit.Hash
	}
	return taken
}

// RevertedElsewhere returns the lines of a message that reverts those of a
// review branch's own commits whose copies were reverted, once for each.
func (r *Receipts) RevertedElsewhere(own []Commit) []string {
	said := map[string]bool{}
	for _, commit := range own {
		for _, revert := range parseReverts(strings.Split(commit.Message, "\n")) {
			said[cmp.Or(revert.hash, revert.subject)] = true
		}
	}
	var lines []string
	for _, commit := range own {
		record := r.commits[commit.Hash]
		isReverted := func(e *receiptEntry) bool { return e.kind == kindTask && e.state != inEffect }
		if record != nil && slices.ContainsFunc(record.entries, isReverted) && !said[record.hash] && !said[record.lines[0]] {
			lines = append(lines, `Revert "`+record.lines[0]+`"`, "This reverts commit "+record.hash+".")
		}
	}
	return lines
}

// dropRepeats leaves out the task receipts that a squash only repeats, as the
// second squash of one branch does. Reverting it will not remove that work.
func (r *Receipts) dropRepeats(squash *commitRecord) {
	var ancestors map[*commitRecord]bool
	squash.entries = slices.DeleteFunc(squash.entries, func(e *receiptEntry) bool {
		if e.kind != kindTask || e.state != inEffect {
			return false
		}
		earlier := r.allInEffect(kindTask, e.id, e.fingerprint)
		isInFile := func(text string) bool { return strings.Contains(text, e.String()) } // which the history did not have
		if len(earlier) == 0 || e.isOwnCommit() || slices.ContainsFunc(squash.files, isInFile) {
			return false
		}
		if r.markCacheIncomplete(true); ancestors == nil {
			ancestors = map[*commitRecord]bool{}
			r.reachable(squash.parents, ancestors)
		}
		return slices.ContainsFunc(earlier, func(other *receiptEntry) bool { return ancestors[other.commit] })
	})
}

// isOwnCommit tells a task's own commit from a squash that holds its receipt.
func (e *receiptEntry) isOwnCommit() bool {
	return len(withTitleIn([]*receiptEntry{e}, e.commit.lines[0])) > 0
}

// reachable returns the commits that the hashes reach and that were not yet seen.
func (r *Receipts) reachable(hashes []string, seen map[*commitRecord]bool) (found []*commitRecord) {
	for queue := slices.Clone(hashes); len(queue) > 0; queue = queue[1:] {
		if next := r.commits[queue[0]]; next != nil && !seen[next] {
			seen[next] = true
			found, queue = append(found, next), append(queue, next.parents...)
		}
	}
	return found
}
