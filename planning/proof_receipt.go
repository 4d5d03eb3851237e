package planning

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A proof is stored as several trailers, each a word and a text. The first word is the grade.
const (
	testWord    = "test"
	changedWord = "changed"
	renamedWord = "renamed"
	newNameWord = "to"
	mutantsWord = "mutants"
	missedWord  = "missed"
	// askedWord stands alone: a task was added to prove this requirement.
	askedWord = "asked"
)

// ProofTrailers returns the receipts of a task's proof.
func (t *TaskStatus) ProofTrailers(proof Proof) []string {
	return proof.trailers(receipt{kind: kindProof, id: t.ID, fingerprint: Fingerprint(t.Title)})
}

// ProofTrailers returns the receipts of a proof by the requirement's own checks or acceptance tests.
func (r *RequirementStatus) ProofTrailers(proof Proof) []string {
	return proof.trailers(receipt{kind: kindProof, id: r.ID, fingerprint: Fingerprint(r.Text)})
}

// ProofTaskTrailer returns the receipt for adding the task that is to prove the requirement.
func (r *RequirementStatus) ProofTaskTrailer() string {
	return receipt{kindProof, r.ID, Fingerprint(r.Text), askedWord}.String()
}

func (p Proof) trailers(of receipt) (lines []string) {
	const most = 100 // of each kind
	add := func(word string, texts ...string) {
		for _, text := range texts[:min(len(texts), most)] {
			lines = append(lines, of.withText(word, StoredText(text))...)
		}
	}
	add(string(p.Grade), p.Reason)
	add(testWord, p.Tests...)
	add(changedWord, p.ChangedTests...)
	for _, old := range slices.Sorted(maps.Keys(p.RenamedTests)) {
		add(renamedWord, old)
		add(newNameWord, p.RenamedTests[old])
	}
	if p.Mutants.Tried > 0 {
		add(mutantsWord, fmt.Sprintf("%d of %d caught", p.Mutants.Caught, p.Mutants.Tried))
	}
	for _, mutant := range p.Mutants.Missed {
		add(missedWord, mutant.String())
	}
	return lines
}

// storedProof is a proof at its place in history.
type storedProof struct {
	Proof
	commit *commitRecord
}

// proofs returns those that hold for a task or a requirement, oldest first.
func (r *Receipts) proofs(id, fingerprint string) (proofs []*storedProof) {
	renamed := ""
	for _, note := range notesIn(r.allInEffect(kindProof, id, fingerprint)) {
		word, text, commit := note.word, note.text, note.commit
		if grade := Grade(word); grade == Proved || grade == Checked {
			proofs = append(proofs, &storedProof{Proof{Grade: grade, Reason: text}, commit})
		} else if n := len(proofs); n > 0 && proofs[n-1].commit == commit {
			proofs[n-1].read(word, text, renamed)
			renamed = text
		}
	}
	return proofs
}

// read passes over a word that a later version may have added.
func (p *Proof) read(word, text, textBefore string) {
	switch word {
	case testWord:
		p.Tests = append(p.Tests, text)
	case changedWord:
		p.ChangedTests = append(p.ChangedTests, text)
	case newNameWord:
		if p.RenamedTests == nil {
			p.RenamedTests = map[string]string{}
		}
		p.RenamedTests[textBefore] = text
	case mutantsWord:
		caught, tried, _ := strings.Cut(strings.TrimSuffix(text, " caught"), " of ")
		p.Mutants.Caught, _ = strconv.Atoi(caught) // what is no number counts as none
		p.Mutants.Tried, _ = strconv.Atoi(tried)
	case missedWord:
		if mutant, ok := parseMutant(text); ok {
			p.Mutants.Missed = append(p.Mutants.Missed, mutant)
		}
	}
}

// parseMutant reads what Mutant.String wrote. A status does so for every task, which a pattern would slow down.
func parseMutant(text string) (Mutant, bool) {
	for end := range len(text) {
		if change, ok := strings.CutPrefix(text[end:], ": "); ok {
			colon := strings.LastIndexByte(text[:end], ':')
			if line, err := strconv.Atoi(text[colon+1 : end]); err == nil && colon >= 0 {
				return Mutant{text[:colon], line, change}, true
			}
		}
	}
	return Mutant{}, false
}
