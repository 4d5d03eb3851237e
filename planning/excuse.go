package planning

import "strings"

// ExcuseTrailer starts the line of a commit's message in which a person says why a change has no test.
const ExcuseTrailer = "No-Test:"

// These are the reasons of work that was excused from proof.
const (
	ExcusedByTask     = "the task says proof: none"
	ExcusedByExecutor = "no test, says the executor: " // and its words
)

// IsExcused reports whether the work needed no proof, as opposed to lacking one.
func (p Proof) IsExcused() bool {
	return p.Grade == Checked && (p.Reason == ExcusedByTask || strings.HasPrefix(p.Reason, ExcusedByExecutor))
}

// Excuse returns the reason that the commit's message gives for having no test, or "".
// A message with receipts gives none, since its words are an agent's.
func (c Commit) Excuse() (reason string) {
	for line := range strings.Lines(c.Message) {
		if IsTrailer(line) {
			return ""
		}
		if key, text, _ := strings.Cut(trimBullets(line), ":"); reason == "" && strings.EqualFold(key+":", ExcuseTrailer) {
			reason = strings.TrimSpace(text)
		}
	}
	return reason
}

// TaskProofs returns the proofs that the commit's message stores, by the IDs of their tasks.
func (c Commit) TaskProofs() map[string]Proof {
	var receipts Receipts
	receipts.Add(c)
	proofs := map[string]Proof{}
	for _, e := range receipts.tasks {
		for _, stored := range receipts.proofs(e.id, e.fingerprint) {
			proofs[e.id] = stored.Proof
		}
	}
	return proofs
}
