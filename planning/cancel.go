package planning

import (
	"slices"
	"strings"
)

// revert applies one revert that the commit's message names: to the commit
// with that hash, else to receipts in the same squashed message, else, since
// a rebase changes hashes, to the commit with that subject.
func (r *Receipts) revert(by *commitRecord, revert revert) {
	target := r.byHash(revert.hash)
	if target != nil && r.undo(by, target) {
		return
	}
	if own := titled(by.entries, revert.subject); len(own) > 0 {
		for _, e := range own[:max(0, min(revert.count, len(own)))] {
			e.standing = wasReverted
		}
		return
	}
	if target != nil || revert.subject == "" {
		return
	}
	for _, e := range r.bySubject(revert.subject) {
		if revert.count > 0 {
			r.cancel(by, e, len(titled([]*entry{e}, revert.subject)) == 0)
		} else if e.standing == wasReverted {
			restore(by, e)
		}
	}
}

func (r *Receipts) reopen(by *commitRecord, reopen receipt) {
	if reopen.remark == revertedRemark {
		for _, e := range slices.Concat(r.entries[receiptKey{kindTask, reopen.id}], by.entries) {
			if e.id == reopen.id && e.standing == wasReverted {
				e.standing = wasReopened
			}
		}
		return
	}
	own := slices.IndexFunc(by.entries, func(e *entry) bool {
		return e.kind == kindTask && e.id == reopen.id && e.standing == holds
	})
	before := len(by.cancelled)
	for _, e := range r.entries[receiptKey{kindTask, reopen.id}] {
		if e.standing == holds {
			e.standing = wasReopened
			by.cancelled = append(by.cancelled, e)
		}
	}
	r.doubt(own >= 0)
	meantEarlier := len(by.cancelled) > before && r.Contains(reopen.remark)
	if own >= 0 && !meantEarlier {
		by.entries[own].standing = wasReopened
	}
}

// undo reverses all that a commit did to receipts, and reports whether that
// was anything.
func (r *Receipts) undo(by, target *commitRecord) bool {
	before := len(by.cancelled) + len(by.restored)
	for _, commit := range r.broughtBy(target) {
		for _, e := range commit.cancelled {
			restore(by, e)
		}
		for _, e := range slices.Concat(commit.entries, commit.restored) {
			r.cancel(by, e, commit != target || !e.isOwnCommit())
		}
	}
	return len(by.cancelled)+len(by.restored) > before
}

func (r *Receipts) cancel(by *commitRecord, e *entry, wholesale bool) {
	if e.standing != holds {
		return
	}
	copies := []*entry{e}
	if e.kind == kindTask {
		// A cherry-pick or a squash repeats a receipt, but the change is there once.
		copies = r.holding(kindTask, e.id, e.fingerprint)
	}
	for _, each := range copies {
		each.standing, each.wholesale = wasReverted, wholesale
	}
	by.cancelled = append(by.cancelled, copies...)
}

func restore(by *commitRecord, e *entry) {
	if e.standing != holds {
		e.standing = holds
		by.restored = append(by.restored, e)
	}
}

// broughtBy returns a commit and, for a merge, all that it merged, newest first.
func (r *Receipts) broughtBy(commit *commitRecord) []*commitRecord {
	if len(commit.parents) < 2 {
		return []*commitRecord{commit}
	}
	seen := map[*commitRecord]bool{}
	r.reach(commit.parents[:1], seen)
	merged := r.reach([]string{commit.hash}, seen)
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
func (r *Receipts) bySubject(subject string) []*entry {
	squashed := titled(r.tasks, subject)
	commit := r.subjects[subject]
	if last := len(squashed) - 1; last >= 0 && (commit == nil || squashed[last].commit.order > commit.order) {
		return squashed[last:]
	}
	if commit == nil {
		return nil
	}
	var entries []*entry
	for _, each := range r.broughtBy(commit) {
		entries = append(entries, each.entries...)
	}
	return entries
}

// titled returns the task receipts whose message has the subject as a line
// and whose title is in it. Of tasks with one title, the ID decides.
func titled(entries []*entry, subject string) []*entry {
	if len(entries) == 0 {
		return nil
	}
	fingerprints := titleFingerprints(subject)
	words := strings.FieldsFunc(subject, func(r rune) bool { return strings.ContainsRune(" :()[],", r) })
	var byTitle, byID []*entry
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
