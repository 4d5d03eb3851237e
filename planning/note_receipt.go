package planning

import "slices"

// A note is a receipt that decides nothing. Its word is a concern's kind, or this one:
// the owner has tried the requirement, and found it met.
const triedWord = "tried"

// ConcernTrailers returns the receipts that keep the concerns about a task's work.
func (t *TaskStatus) ConcernTrailers(concerns []Concern) (lines []string) {
	const longest = 1000
	for _, concern := range concerns {
		lines = append(lines, receipt{kind: kindNote, id: t.ID, fingerprint: Fingerprint(t.Title)}.withText(string(concern.Kind), storedText(concern.Text, longest))...)
	}
	return lines
}

// ConcernsIn returns those that one commit's receipts keep of a task.
func ConcernsIn(commit Commit, task *TaskStatus) []Concern {
	var receipts Receipts
	receipts.Add(commit)
	return receipts.concerns(task, func(storedNote) bool { return true })
}

// notesOn has those under the task's title, and under the one that it landed with.
func (r *Receipts) notesOn(task *TaskStatus) []*receiptEntry {
	return slices.DeleteFunc(slices.Clone(r.entries[receiptKey{kindNote, task.ID}]), func(e *receiptEntry) bool {
		return e.state != inEffect || e.fingerprint != Fingerprint(task.Title) && (task.receipt == nil || e.fingerprint != task.receipt.fingerprint)
	})
}

func (r *Receipts) concerns(task *TaskStatus, holds func(storedNote) bool) (concerns []Concern) {
	for _, note := range notesIn(r.notesOn(task)) {
		if note.word != triedWord && holds(note) {
			concerns = append(concerns, Concern{ConcernKind(note.word), note.text})
		}
	}
	return concerns
}

// Concerns returns why to look at the work that a task has on the branch, worst first.
// That is the work of all its commits, also while it is reopened. A finding stays until a reviewer accepts a rework.
func (p *Plan) Concerns(task *TaskStatus) []Concern {
	commits := task.Commits()
	if len(commits) == 0 {
		return nil
	}
	first, last := p.receipts.commits[commits[0]], p.receipts.commits[commits[len(commits)-1]]
	fingerprint := Fingerprint(task.Title)
	if task.receipt != nil {
		fingerprint = task.receipt.fingerprint
	}
	proof := task.Proof()
	isReviewedAgain := task.Reviewed.Verdict == Accept && !slices.ContainsFunc(p.receipts.proofs(task.ID, fingerprint), func(s *storedProof) bool {
		return s.commit == last && s.Reason == NothingChanged
	})
	concerns := p.receipts.concerns(task, func(note storedNote) bool {
		if note.word == string(ReworkFinding) { // the task's next landing answers it
			return task.State != Verified && note.commit.order >= last.order
		}
		if note.word == string(Finding) && isReviewedAgain {
			return note.commit.order >= last.order
		}
		return note.commit.order >= first.order // an earlier one is of work that was reverted
	})
	if proof != nil && proof.Reason != landedWithoutProof {
		concerns = append(concerns, proof.Concerns()...)
	}
	for _, stored := range p.receipts.proofs(task.ID, fingerprint) {
		if stored.commit.order < first.order {
			continue
		}
		// Rework does not bring back a test that an earlier commit has changed.
		isOutdated := func(c Concern) bool {
			return c.Kind != ChangedTest && (task.State == Verified || stored.commit != last)
		}
		concerns = append(concerns, slices.DeleteFunc(stored.Concerns(), isOutdated)...)
	}
	return WorstFirst(concerns)
}

// LastNoted returns the commit with the latest note on a verified task, or "". A phase's review may come long after a landing.
func (t *TaskStatus) LastNoted() (commit string) {
	if t.receipt != nil {
		for _, e := range t.receipts.notesOn(t) {
			commit = e.commit.hash
		}
	}
	return commit
}

// TriedTrailer returns the receipt by which the owner says that they have tried the requirement, and that it is met.
func (r *RequirementStatus) TriedTrailer() string {
	return receipt{kindNote, r.ID, Fingerprint(r.Text), triedWord}.String()
}

// Tried returns the commit that says so, or "" if the requirement's text or work has changed since.
func (r *RequirementStatus) Tried() (commit string) {
	if r.State != RequirementVerified {
		return ""
	}
	for _, e := range r.receipts.allInEffect(kindNote, r.ID, Fingerprint(r.Text)) {
		if e.detail == triedWord && !slices.ContainsFunc(r.Tasks, func(task *TaskStatus) bool { return task.order > e.commit.order }) {
			commit = e.commit.hash
		}
	}
	return commit
}
