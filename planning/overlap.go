package planning

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Overlap reports whether some path could fit a glob of each list. Where two
// patterns leave that open, it says yes.
func Overlap(globs, others []string) bool {
	for _, glob := range globs {
		own := globParts(glob)
		for _, other := range others {
			if glob == other || globsOverlap(own, globParts(other)) {
				return true
			}
		}
	}
	return false
}

const wildcards = "*?[{"

// globParts splits a glob at its slashes. A pattern with none fits at any depth,
// and a folder stands for all inside it.
func globParts(glob string) []string {
	isFolder := strings.HasSuffix(glob, "/")
	if open := strings.Index(glob, "{"); open >= 0 && strings.Contains(glob[open:max(open, strings.LastIndex(glob, "}"))], "/") {
		glob = glob[:strings.LastIndex(glob[:open], "/")+1] + "**"
	}
	parts := strings.Split(strings.Trim(path.Clean(glob), "/"), "/")
	switch last := parts[len(parts)-1]; {
	case last == ".":
		return []string{"**"}
	case isFolder || !strings.ContainsAny(last, wildcards):
		if isFolder || path.Ext(last) == "" || path.Ext(last) == last {
			return append(parts, "**")
		}
	case len(parts) == 1:
		return []string{"**", last}
	}
	return parts
}

func globsOverlap(a, b []string) bool {
	// fits[j] says whether what is left of a meets b[j:].
	var next []bool
	for i := len(a); i >= 0; i-- {
		fits := make([]bool, len(b)+1)
		for j := len(b); j >= 0; j-- {
			moreA, moreB := i < len(a), j < len(b)
			switch {
			case moreA && a[i] == "**" || moreB && b[j] == "**":
				fits[j] = moreA && next[j] || moreB && fits[j+1]
			case moreA && moreB:
				fits[j] = next[j+1] && namesOverlap(a[i], b[j])
			default:
				fits[j] = !moreA && !moreB
			}
		}
		next = fits
	}
	return next[0]
}

func namesOverlap(a, b string) bool {
	if !strings.ContainsAny(a, wildcards) || !strings.ContainsAny(b, wildcards) {
		return a == b || doublestar.MatchUnvalidated(a, b) || doublestar.MatchUnvalidated(b, a)
	}
	start := func(glob string) string { return glob[:strings.IndexAny(glob, wildcards)] }
	end := func(glob string) string { return glob[strings.LastIndexAny(glob, "*?]}")+1:] }
	return (strings.HasPrefix(start(a), start(b)) || strings.HasPrefix(start(b), start(a))) && (strings.HasSuffix(end(a), end(b)) || strings.HasSuffix(end(b), end(a)))
}
