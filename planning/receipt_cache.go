package planning

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Abridgement returns the receipts as they stand, without the rest of the
// history: its size does not depend on how many other commits there are.
func (r *Receipts) Abridgement() string {
	var records []*commitRecord
	for record := range maps.Values(r.commits) {
		if len(record.entries) > 0 {
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b *commitRecord) int { return cmp.Compare(a.order, b.order) })
	text := fmt.Appendln(nil, r.length, r.format)
	for _, record := range records {
		for _, e := range record.entries {
			text = fmt.Appendln(text, record.hash, record.order, int(e.state), e.bulkRevert, e.kind, e.id, e.fingerprint, e.detail)
		}
	}
	return string(text)
}

// FromAbridgement returns nil for a text that is none. The receipts that it does
// return judge a plan as the whole history would, and take later commits until
// they are Doubtful. They cannot say what is LastTaken or RevertedElsewhere.
func FromAbridgement(text string) *Receipts {
	r := newReceipts()
	header, text, _ := strings.Cut(text, "\n")
	if _, err := fmt.Sscan(header, &r.length, &r.format); err != nil {
		return nil
	}
	for line := range strings.Lines(text) {
		var fields [7]string
		rest := strings.TrimSuffix(line, "\n")
		for i := range fields {
			fields[i], rest, _ = strings.Cut(rest, " ")
		}
		order, orderErr := strconv.Atoi(fields[1])
		state, stateErr := strconv.Atoi(fields[2])
		if orderErr != nil || stateErr != nil {
			return nil
		}
		record := r.commits[fields[0]]
		if record == nil {
			record = &commitRecord{hash: fields[0], order: order}
			r.commits[record.hash] = record
		}
		e := &receiptEntry{receipt{receiptKind(fields[4]), fields[5], fields[6], rest}, record, receiptState(state), fields[3] == "true"}
		record.entries = append(record.entries, e)
		r.addEntry(e)
	}
	r.fromCache = true
	return r
}

// Abridged reports whether commits without receipts may be missing.
func (r *Receipts) Abridged() bool { return r.fromCache }

// Doubtful reports whether a commit, such as a revert, has referred to what the
// cache left out. The history must then be read whole.
func (r *Receipts) Doubtful() bool { return r.cacheIncomplete }

// Length returns the number of commits.
func (r *Receipts) Length() int { return r.length }

func (r *Receipts) markCacheIncomplete(needsAll bool) {
	r.cacheIncomplete = r.cacheIncomplete || r.fromCache && needsAll
}
