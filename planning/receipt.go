package planning

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"kelix/markdown/lazy"
)

type receiptKind string

const (
	kindTask        receiptKind = "Task"
	kindRequirement receiptKind = "Req"
	kindPhase       receiptKind = "Phase"
	kindReview      receiptKind = "Review"
	kindReopen      receiptKind = "Reopen"
	kindProof       receiptKind = "Proof"
	kindNote        receiptKind = "Note"
)

// receipt is one trailer of a commit message.
type receipt struct {
	kind        receiptKind
	id          string
	fingerprint string
	detail      string // one of the words below, a review, a part of a proof or a note, or the commit whose receipt a reopening cancels
}

const (
	attestedDetail = "attested"
	revertedDetail = "reverted" // a reopening of what a revert has cancelled already
)

var trailerLine = lazy.Regexp(`^Kelix-(Task|Req|Phase|Review|Reopen):\s+(\S+)\s+([0-9a-f]+)\s+([0-9a-f]+)(?:\s+(\w+(?: \w+){0,2}))?$`)

// Fingerprint identifies a title or a requirement's text, whatever its case,
// spacing, Unicode form and final full stop.
func Fingerprint(text string) string {
	text = strings.Map(foldRune, norm.NFC.String(text))
	return digest(strings.TrimSuffix(strings.TrimSuffix(text, "."), "。"), 6)
}

func digest(text string, bytes int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:bytes])
}

func (r receipt) checksum() string {
	return digest(string(r.kind)+"\n"+r.id+"\n"+r.fingerprint, 4)
}

func (r receipt) String() string {
	return strings.TrimSpace(fmt.Sprintf("Kelix-%s: %s %s %s %s", r.kind, r.id, r.fingerprint, r.checksum(), r.detail))
}

func parseReceipt(line string) (receipt, bool) {
	if !strings.HasPrefix(line, "Kelix-") {
		return receipt{}, false
	}
	pattern := trailerLine
	if strings.HasPrefix(line, "Kelix-"+string(kindProof)) || strings.HasPrefix(line, "Kelix-"+string(kindNote)) {
		pattern = textLine
	}
	m := pattern().FindStringSubmatch(line)
	if m == nil || strings.Contains(m[5], " "+folderMark) {
		return receipt{}, false
	}
	r := receipt{kind: receiptKind(m[1]), id: m[2], fingerprint: m[3], detail: m[5]}
	return r, r.checksum() == m[4]
}

// IsTrailer reports whether a line of a message has the look of a receipt.
func IsTrailer(line string) bool { return strings.HasPrefix(trimBullets(line), "Kelix-") }

// trimBullets strips the indentation and bullets that squashing adds to a line.
func trimBullets(line string) string {
	return strings.TrimLeft(strings.TrimSpace(line), "*->\t ")
}

// phaseFingerprint covers what a phase's gate is asked to prove.
func phaseFingerprint(phase Phase) string {
	parts := make([]string, len(phase.Requirements))
	for i, requirement := range phase.Requirements {
		parts[i] = requirement.ID + "\n" + Fingerprint(requirement.Text) + "\n" + strings.Join(requirement.Verify, "\n")
	}
	slices.Sort(parts)
	return digest(strings.Join(parts, "\x00"), 6)
}

// TaskTrailers returns the receipts for landing a task.
func TaskTrailers(task *TaskStatus) []string {
	return trailers([]*TaskStatus{task}, nil, "")
}

// AttestedTrailers returns the receipts by which the owner vouches for tasks,
// with their requirements, and for further requirements.
func AttestedTrailers(tasks []*TaskStatus, requirements []*RequirementStatus) []string {
	return trailers(tasks, requirements, attestedDetail)
}

func trailers(tasks []*TaskStatus, further []*RequirementStatus, detail string) []string {
	var lines []string
	var requirements []*RequirementStatus
	for _, task := range tasks {
		lines = append(lines, receipt{kindTask, task.ID, Fingerprint(task.Title), detail}.String())
		requirements = append(requirements, task.Requirements...)
	}
	seen := map[string]bool{}
	for _, requirement := range append(requirements, further...) {
		if !seen[requirement.ID] {
			seen[requirement.ID] = true
			lines = append(lines, receipt{kindRequirement, requirement.ID, Fingerprint(requirement.Text), detail}.String())
		}
	}
	return lines
}

// PhaseTrailer returns the receipt that closes a phase.
func PhaseTrailer(phase Phase) string {
	return receipt{kind: kindPhase, id: phase.ID, fingerprint: phaseFingerprint(phase)}.String()
}

// ReopenTrailers returns the trailers that cancel the tasks' receipts.
func ReopenTrailers(tasks []*TaskStatus) []string {
	var lines []string
	for _, task := range tasks {
		switch task.State {
		case Verified:
			lines = append(lines, receipt{kindReopen, task.ID, Fingerprint(task.Title), task.Commit}.String())
		case Reverted:
			lines = append(lines, receipt{kindReopen, task.ID, Fingerprint(task.Title), revertedDetail}.String())
		default:
		}
	}
	return lines
}

// PlanCommitPrefix starts the subject of each commit that is not a task's.
const PlanCommitPrefix = "kelix: "

// Message builds a commit message. The body may be an agent's text, so any
// line of it that would read as a receipt or a revert is left out.
func Message(subject, body string, trailers ...string) string {
	const longestSubject, longestBody = 1000, 8000
	var kept []string
	size := 0
	for line := range strings.Lines(body) {
		line = OneLine(line, longestBody)
		if size += len(line); size > longestBody {
			break
		}
		if !IsTrailer(line) && !mentionsRevert(trimBullets(line)) {
			kept = append(kept, line)
		}
	}
	paragraphs := []string{OneLine(subject, longestSubject), strings.Trim(strings.Join(kept, "\n"), "\n"), strings.Join(trailers, "\n")}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n") + "\n"
}
