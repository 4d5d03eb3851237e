package planning

import (
	"fmt"
	"slices"
	"strings"
)

// ReceiptsFolder, in the plan's, has a file for each commit with receipts that was made to be
// merged. A squash may drop a commit's message, but not its files.
const ReceiptsFolder = "receipts"

// ReceiptFile returns the file for a commit that is to have the message and the parent, in a
// folder that has so many already. The name is "" if the message holds no receipt.
func ReceiptFile(message, parent string, earlier int) (name, text string) {
	subject, body, _ := strings.Cut(message, "\n")
	lines, found := receiptsIn(body)
	if len(found) == 0 {
		return "", ""
	}
	// The number keeps their order, and the hash keeps two branches from taking one name.
	name = fmt.Sprintf("%s/%05d-%s-%.8s.txt", ReceiptsFolder, earlier+1, PlainName(found[0].id), digest(parent+message, 4))
	return name, subject + "\n\n" + strings.Join(lines, "\n") + "\n"
}

// PlainName makes an ID fit for the name of any file or branch.
func PlainName(id string) string {
	const longest = 40
	words := strings.FieldsFunc(id, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return name[:min(len(name), longest)]
}

func receiptsIn(text string) (lines []string, found []receipt) {
	for line := range strings.Lines(text) {
		if r, ok := parseReceipt(trimBullets(line)); ok {
			lines, found = append(lines, trimBullets(line)), append(found, r)
		}
	}
	return lines, found
}

// HasOnlyReviews reports whether a receipt file records nothing but verdicts and notes on work that has landed.
func HasOnlyReviews(text string) bool {
	_, found := receiptsIn(text)
	return !slices.ContainsFunc(found, func(r receipt) bool { return r.kind != kindReview && r.kind != kindNote })
}

// wholeMessage returns a commit's message as it would be had a squash kept those of its files.
func (c Commit) wholeMessage() string {
	if len(c.AddedReceipts) == 0 {
		return c.Message
	}
	inMessage, inFiles := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(c.Message) {
		inMessage[trimBullets(line)] = true
	}
	var added []string
	isWhole := true
	for _, text := range c.AddedReceipts {
		lines, _ := receiptsIn(text)
		for _, line := range lines {
			inFiles[line], isWhole = true, isWhole && inMessage[line]
		}
		if subject, _, _ := strings.Cut(text, "\n"); !mentionsRevert(trimBullets(subject)) && !IsTrailer(subject) {
			added = append(added, subject)
		}
		added = append(added, lines...)
	}
	if isWhole {
		return c.Message
	}
	kept := slices.DeleteFunc(strings.Split(c.Message, "\n"), func(line string) bool { return inFiles[trimBullets(line)] })
	return strings.Join(append(kept, added...), "\n")
}

// applyRemoval cancels the receipts of a file that a commit takes out, as a revert does
// whatever its message says. Rework takes one out too, but brings another in its place.
func (r *Receipts) applyRemoval(by *commitRecord, text string) {
	_, removed := receiptsIn(text)
	if len(removed) == 0 {
		return
	}
	first := removed[0]
	if slices.ContainsFunc(by.entries, func(e *receiptEntry) bool { return e.kind == first.kind && e.id == first.id }) {
		return
	}
	for _, holder := range r.allInEffect(first.kind, first.id, first.fingerprint) {
		for _, each := range removed {
			isIt := func(e *receiptEntry) bool { return e.receipt == each && e.state == inEffect }
			if i := slices.IndexFunc(holder.commit.entries, isIt); i >= 0 {
				r.cancel(by, holder.commit.entries[i], true)
			}
		}
	}
}
