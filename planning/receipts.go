package planning

import (
	"slices"
	"strings"
)

// Commit is as much of a commit as receipts depend on.
type Commit struct {
	Hash    string
	Parents []string
	Message string
	// These are the texts of the files that it adds to the ReceiptsFolder, and removes from it.
	AddedReceipts, RemovedReceipts []string
}

type receiptState int

const (
	inEffect receiptState = iota
	wasReverted
	wasReopened
	wasRevertedAndReopened
)

// receiptEntry is a receipt at its place in history.
type receiptEntry struct {
	receipt
	commit *commitRecord
	state  receiptState
	// bulkRevert marks a revert of a merge or a squash. That undoes the tick too,
	// so an empty box is then no sign that the owner wants the task redone.
	bulkRevert bool
}

type commitRecord struct {
	hash      string
	parents   []string
	order     int
	files     []string // the receipt files that it adds
	lines     []string // the message, kept only if it has receipts
	entries   []*receiptEntry
	cancelled []*receiptEntry // earlier receipts that this commit ended
	restored  []*receiptEntry // and those that it brought back
}

type receiptKey struct {
	kind receiptKind
	id   string
}

// Receipts is what a branch's history says is done. Its zero value is an
// empty history.
type Receipts struct {
	commits  map[string]*commitRecord
	subjects map[string]*commitRecord       // the newest commit of each
	entries  map[receiptKey][]*receiptEntry // oldest first
	tasks    []*receiptEntry                // oldest first
	length   int
	format   int
	// fromCache is set if the start of the history was read from the receipt cache,
	// and cacheIncomplete once a later commit has needed what that leaves out.
	fromCache, cacheIncomplete bool
}

func newReceipts() *Receipts {
	return &Receipts{commits: map[string]*commitRecord{}, subjects: map[string]*commitRecord{}, entries: map[receiptKey][]*receiptEntry{}}
}

// Add extends the history by one commit. Parents come before their children.
func (r *Receipts) Add(commit Commit) {
	if r.commits == nil {
		*r = *newReceipts()
	}
	r.markCacheIncomplete(r.Contains(commit.Hash))
	record := &commitRecord{hash: commit.Hash, parents: commit.Parents, order: r.length, files: commit.AddedReceipts}
	r.length++
	if message := commit.wholeMessage(); strings.Contains(message, "Kelix-") || strings.Contains(message, "evert") || strings.Contains(message, "Reapply") {
		r.readMessage(record, message)
	}
	for _, text := range commit.RemovedReceipts {
		r.applyRemoval(record, text)
	}
	subject, _, _ := strings.Cut(commit.Message, "\n")
	r.subjects[strings.Clone(plainSubject(strings.TrimSpace(subject)))] = record
	r.commits[commit.Hash] = record
}

// Contains reports whether a commit is known to be part of the history.
func (r *Receipts) Contains(hash string) bool { return r.commits[hash] != nil }

func (r *Receipts) readMessage(record *commitRecord, message string) {
	var lines []string
	var reopens []receipt
	for line := range strings.Lines(message) {
		line = trimBullets(line)
		lines = append(lines, line)
		r.format = max(r.format, formatOf(line))
		switch found, ok := parseReceipt(line); {
		case ok && found.kind == kindReopen:
			reopens = append(reopens, found)
		case ok:
			record.entries = append(record.entries, &receiptEntry{receipt: found, commit: record})
		}
	}
	if len(record.entries) > 0 {
		record.lines = lines
	}
	for _, revert := range parseReverts(lines) {
		if r.markCacheIncomplete(true); r.cacheIncomplete {
			return
		}
		r.applyRevert(record, revert)
	}
	for _, reopen := range reopens {
		r.applyReopen(record, reopen)
	}
	r.dropRepeats(record)
	// Inside one message order means nothing, so the receipts that hold go last.
	slices.SortStableFunc(record.entries, func(a, b *receiptEntry) int { return int(b.state - a.state) })
	for _, e := range record.entries {
		r.addEntry(e)
	}
}

func (r *Receipts) addEntry(e *receiptEntry) {
	key := receiptKey{e.kind, e.id}
	r.entries[key] = append(r.entries[key], e)
	if e.kind == kindTask {
		r.tasks = append(r.tasks, e)
	}
}

// newest returns the latest receipt for an ID that has the fingerprint.
func (r *Receipts) newest(kind receiptKind, id, fingerprint string) *receiptEntry {
	for _, e := range slices.Backward(r.entries[receiptKey{kind, id}]) {
		if e.fingerprint == fingerprint {
			return e
		}
	}
	return nil
}

// forTask returns the receipt that speaks for a task. Under a tick, one for an
// earlier title will do.
func (r *Receipts) forTask(task Task) *receiptEntry {
	all := r.entries[receiptKey{kindTask, task.ID}]
	if len(all) == 0 {
		return nil
	}
	if e := r.newest(kindTask, task.ID, Fingerprint(task.Title)); e != nil || !task.Ticked {
		return e
	}
	return all[len(all)-1]
}

// allInEffect returns the receipts for an ID and fingerprint that were not
// cancelled, oldest first.
func (r *Receipts) allInEffect(kind receiptKind, id, fingerprint string) []*receiptEntry {
	return slices.DeleteFunc(slices.Clone(r.entries[receiptKey{kind, id}]), func(e *receiptEntry) bool {
		return e.state != inEffect || e.fingerprint != fingerprint
	})
}

// Latest returns the newest task receipt that holds.
func (r *Receipts) Latest() (task, commit string) {
	for _, e := range slices.Backward(r.tasks) {
		if e.state == inEffect {
			return e.id, e.commit.hash
		}
	}
	return "", ""
}
