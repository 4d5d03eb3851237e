package convert

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kelix/internal/forge"
)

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

// Title shortens a title to a length that every forge takes as it is.
func Title(title string) string {
	const longest = 250
	if runes := []rune(title); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return title
}

// Forbidden is forge.ErrForbidden with the reason.
func Forbidden(reason string) error { return fmt.Errorf("%w: %s", forge.ErrForbidden, reason) }

// Latest picks a branch's open request, which may be an old one that was reopened, or else its newest.
func Latest(requests []forge.Request, base, branch string) (forge.Request, error) {
	var latest forge.Request
	for _, r := range requests {
		if r.Base == base && r.Branch == branch && latest.State != forge.Open && (r.State == forge.Open || r.Number > latest.Number) {
			latest = r
		}
	}
	if latest.Number == 0 {
		return latest, forge.ErrNotFound
	}
	return latest, nil
}

// OpenOr returns the open request for which a forge has refused to make a second, or else the refusal.
func OpenOr(ctx context.Context, requests forge.Requests, wanted forge.Request, refusal error) (forge.Request, error) {
	open, err := requests.OpenRequests(ctx, wanted.Base)
	if err != nil {
		return forge.Request{}, err
	}
	if found, err := Latest(open, wanted.Base, wanted.Branch); err == nil {
		return found, nil
	}
	return forge.Request{}, refusal
}

// CheckBeforeMerge says whether a request's own state settles a merge at a head, and how.
func CheckBeforeMerge(now forge.Request, head string) (isSettled bool, err error) {
	switch {
	case now.State == forge.Merged:
		return true, nil
	case now.State == forge.Closed:
		return true, Forbidden("the request is closed")
	case now.IsDraft:
		return true, Forbidden("the request is a draft")
	case now.Head != head:
		return true, Forbidden("the request's branch has moved")
	}
	return false, nil
}
