// Package convert holds the rules by which every client turns its forge's answers into kelix's own types.
package convert

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"kelix/internal/forge"
	"kelix/loop/fault"
	"kelix/markdown/lazy"
)

// Dated is a comment with the time when others could first read it.
type Dated struct {
	forge.Comment
	At time.Time
}

// OldestFirst keeps the order of comments that have the same time.
func OldestFirst(dated []Dated) []forge.Comment {
	slices.SortStableFunc(dated, func(a, b Dated) int { return a.At.Compare(b.At) })
	var comments []forge.Comment
	for _, one := range dated {
		comments = append(comments, one.Comment)
	}
	return comments
}

// Issues gives the issues their versions, and sorts them. A version has the text as well as
// the time, since two changes can fall in one second.
func Issues(issues []forge.Issue) []forge.Issue {
	for i, issue := range issues {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", issue.Version, issue.Title, issue.Body))
		issues[i].Version = fmt.Sprintf("%x", sum[:8])
	}
	slices.SortFunc(issues, func(a, b forge.Issue) int { return a.Number - b.Number })
	return slices.CompactFunc(issues, func(a, b forge.Issue) bool { return a.Number == b.Number })
}

var logTime = lazy.Regexp(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z `)

// Output returns a job's log as plain text. For one that is empty, has expired or is
// hidden from the token, it returns the job's description.
func Output(job forge.Job, log string, err error) (string, error) {
	if fault.Is(err, fault.Setup) || fault.Is(err, fault.Owner) {
		return job.Description, nil
	} else if err != nil {
		return "", err
	}
	log = ansi.Strip(logTime().ReplaceAllString(log, ""))
	return cmp.Or(strings.TrimSpace(strings.ReplaceAll(log, "\r\n", "\n")), job.Description), nil
}
