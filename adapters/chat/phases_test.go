package chat

import (
	"strings"
	"testing"

	"kelix/loop/overview"
)

func TestFindPhase(t *testing.T) {
	for _, c := range []struct{ ids, reference, want string }{
		{"P1 P2 P2.1", "p02", "P2"},
		{"P1 P2 P2.1", "2.1", "P2.1"},
		{"P3 P4", "1", ""},
		{"A1 B1", "1", ""},
		{"cart pay", "2", "pay"},
		{"cart pay", "3", ""},
		{"cart pay", "", ""},
	} {
		var phases []overview.PhaseStatus
		for id := range strings.FieldsSeq(c.ids) {
			phases = append(phases, overview.PhaseStatus{ID: id})
		}
		if got, _ := findPhase(phases, c.reference); got.ID != c.want {
			t.Errorf("%q among %s is %q, want %q", c.reference, c.ids, got.ID, c.want)
		}
	}
}
