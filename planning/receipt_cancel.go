package planning

import (
	"slices"
	"strings"
)

// applyRevert applies one revert that the commit's message names: to the commit
// with that hash, else to receipts in the same squashed message, else, since
// a rebase changes hashes, to the commit with that subject.
func (r *Receipts) applyRevert(by *commitRecord, revert revert) {
	target := r.byHash(revert.hash)
	if target != nil && r.undoCommit(by, target) {
		return
	}
	if own := withTitleIn(by.entries, revert.subject); len(own) > 0 {
		for _, e := range own[:max(0, min(revert.count, len(own)))] {
			e.state = wasReverted
		}
		return
	}
	if target != nil || revert.subject == "" {
		return
	}
	for _, e := range r.bySubject(revert.subject) {
		if revert.count > 0 {
			r.cancel(by, e, len(withTitleIn([]*receiptEntry{e}, revert.subject)) == 0)
		} else if e.state == wasReverted {
			restoreReceipt(by, e)
		}
	}
}

func (r *Receipts) applyReopen(by *commitRecord, reopen receipt) {
	if reopen.detail == revertedDetail {
		for _, e := range slices.Concat(r.entries[receiptKey{kindTask, reopen.id}], by.entries) {
			if e.id == reopen.id && e.state == wasReverted {
				e.state = wasRevertedAndReopened
			}
		}
		return
	}
	own := slices.IndexFunc(by.entries, func(e *receiptEntry) bool {
		return e.kind == kindTask && e.id == reopen.id && e.state == inEffect
	})
	before, last := len(by.cancelled), by.order
	// A reopening that travels in a request may be merged after the work that it led to.
	if named := r.commits[reopen.detail]; len(by.files) > 0 && named != nil {
		last = named.order
	}
	for _, e := range r.entries[receiptKey{kindTask, reopen.id}] {
		if e.state == inEffect && e.commit.order <= last {
			e.state = wasReopened
			by.cancelled = append(by.cancelled, e)
		}
	}
	r.markCacheIncomplete(own >= 0)
	meantEarlier := len(by.cancelled) > before && r.Contains(reopen.detail)
	if own >= 0 && !meantEarlier {
		by.entries[own].state = wasReopened
	}
}

// undoCommit reverses all that a commit did to receipts, and reports whether that
// was anything.
func (r *Receipts) undoCommit(by, target *commitRecord) bool {
	before := len(by.cancelled) + len(by.restored)
	for _, commit := range r.withMergedCommits(target) {
		for _, e := range commit.cancelled {
			restoreReceipt(by, e)
		}
		for _, e := range slices.Concat(commit.entries, commit.restored) {
			r.cancel(by, e, commit != target || !e.isOwnCommit())
		}
	}
	return len(by.cancelled)+len(by.restored) > before
}

func (r *Receipts) cancel(by *commitRecord, e *receiptEntry, bulkRevert bool) {
	if e.state != inEffect {
		return
	}
	copies := []*receiptEntry{e}
	if e.kind == kindTask {
		// A cherry-pick or a squash repeats a receipt, but the change is there once.
		copies = r.allInEffect(kindTask, e.id, e.fingerprint)
	}
	for _, each := range copies {
		each.state, each.bulkRevert = wasReverted, bulkRevert
	}
	by.cancelled = append(by.cancelled, copies...)
}

func restoreReceipt(by *commitRecord, e *receiptEntry) {
	if e.state != inEffect {
		e.state = inEffect
		by.restored = append(by.restored, e)
	}
}

// withMergedCommits returns a commit and, for a merge, all that it merged, newest first.
func (r *Receipts) withMergedCommits(commit *commitRecord) []*commitRecord {
	if len(commit.parents) < 2 {
		return []*commitRecord{commit}
	}
	seen := map[*commitRecord]bool{}
	r.reachable(commit.parents[:1], seen)
	merged := r.reachable([]string{commit.hash}, seen)
	slices.SortFunc(merged, func(a, b *commitRecord) int { return b.order - a.order })
	return merged
}

func (r *Receipts) byHash(hash string) *commitRecord {
	const fullHash = 40
	if hash == "" || len(hash) >= fullHash {
		return r.commits[hash]
	}
	for full, commit := range r.commits {
		if strings.HasPrefix(full, hash) {
			return commit
		}
	}
	return nil
}

// bySubject returns the receipts of the newest commit with the subject, also
// if that commit was squashed into another.
func (r *Receipts) bySubject(subject string) []*receiptEntry {
	squashed := withTitleIn(r.tasks, subject)
	commit := r.subjects[subject]
	if last := len(squashed) - 1; last >= 0 && (commit == nil || squashed[last].commit.order > commit.order) {
		return squashed[last:]
	}
	if commit == nil {
		return nil
	}
	var entries []*receiptEntry
	for _, each := range r.withMergedCommits(commit) {
		entries = append(entries, each.entries...)
	}
	return entries
}

// withTitleIn returns the task receipts whose message has the subject as a line
// and whose title is in it. Of tasks with one title, the ID decides.
func withTitleIn(entries []*receiptEntry, subject string) []*receiptEntry {
	if len(entries) == 0 {
		return nil
	}
	fingerprints := titleFingerprints(subject)
	words := strings.FieldsFunc(subject, func(r rune) bool { return strings.ContainsRune(" :()[],", r) })
	var byTitle, byID []*receiptEntry
	for _, e := range entries {
		if e.kind == kindTask && fingerprints[e.fingerprint] && slices.Contains(e.commit.lines, subject) {
			byTitle = append(byTitle, e)
			if slices.Contains(words, e.id) {
				byID = append(byID, e)
			}
		}
	}
	if len(byID) > 0 {
		return byID
	}
	return byTitle
}
