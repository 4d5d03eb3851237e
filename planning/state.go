package planning

import (
	"fmt"
	"strconv"
	"strings"

	"kelix/markdown/lazy"
)

// State is the content of STATE.md: a view of the receipts for the next agent.
type State struct {
	Milestone          string
	Phase              string
	CurrentTask        string
	LastTask           string
	LastVerifiedCommit string
	Done, Total        int
	Blockers           []Blocker
}

// String returns the file's text. Its size has a bound, as it is part of
// every prompt.
func (s State) String() string {
	const mostBlockers, longestValue = 10, 110
	var out strings.Builder
	out.WriteString("# Kelix state\n\n")
	for _, field := range [][2]string{
		{"milestone", s.Milestone}, {"phase", s.Phase}, {"current_task", s.CurrentTask},
		{"last_task", s.LastTask}, {"last_verified_commit", s.LastVerifiedCommit},
		{"done", strconv.Itoa(s.Done)}, {"total", strconv.Itoa(s.Total)}, {"blockers", ""},
	} {
		out.WriteString(strings.TrimSpace("- "+field[0]+": "+OneLine(field[1], longestValue)) + "\n")
	}
	for _, blocker := range s.Blockers[:min(len(s.Blockers), mostBlockers)] {
		out.WriteString("  - " + OneLine(blocker.Cause, longestValue) + "\n")
	}
	if rest := len(s.Blockers) - mostBlockers; rest > 0 {
		fmt.Fprintf(&out, "  - and %d more\n", rest)
	}
	return out.String()
}

var stateCounts = lazy.Regexp(`(?m)^- (done|total):.*\n|\r`)

// Outdates reports whether a written STATE.md is wrong in more than its
// counts, which change with every task that the owner jots down.
func (s State) Outdates(written string) bool {
	if written == "" {
		return len(s.Blockers) > 0 || s.LastTask != ""
	}
	return stateCounts().ReplaceAllString(s.String(), "") != stateCounts().ReplaceAllString(written, "")
}

// OutdatesShared is Outdates for a file that several clones write. Each has
// blockers of its own, over which they would take turns at it for ever.
func (s State) OutdatesShared(written string) bool {
	const last = "- blockers:"
	s.Blockers = nil
	if progress, _, found := strings.Cut(written, last); found {
		written = progress + last + "\n"
	}
	return s.Outdates(written)
}
