// Package convert holds the rules by which every client turns its forge's answers into kelix's own types.
package convert

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"kelix/internal/forge"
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

// Requests sorts them oldest first, and drops one that came twice since the pages shifted.
func Requests(requests []forge.Request) []forge.Request {
	slices.SortFunc(requests, func(a, b forge.Request) int { return a.Number - b.Number })
	return slices.CompactFunc(requests, func(a, b forge.Request) bool { return a.Number == b.Number })
}

// SplitDraft cuts all of the prefixes that mark a draft from a title, in any case.
func SplitDraft(title string, prefixes ...string) (prefix, rest string) {
	for rest = title; ; {
		i := slices.IndexFunc(prefixes, func(p string) bool { return len(rest) >= len(p) && strings.EqualFold(rest[:len(p)], p) })
		if i < 0 {
			return title[:len(title)-len(rest)], rest
		}
		rest = strings.TrimLeft(rest[len(prefixes[i]):], " ")
	}
}

// Title shortens a title to the 255 characters that every forge takes.
func Title(title string) string {
	const longest = 255
	if runes := []rune(title); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return title
}

// Forbidden is forge.ErrForbidden with the reason.
func Forbidden(reason string) error { return fmt.Errorf("%w: %s", forge.ErrForbidden, reason) }
