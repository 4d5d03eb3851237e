package planning

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// fakeLineMerge stands in for git's merge of lines: it keeps what neither side removed,
// and puts what the local side added last.
func fakeLineMerge(ancestor, published, local string) (string, error) {
	was, ours := slices.Collect(strings.Lines(ancestor)), slices.Collect(strings.Lines(local))
	merged := slices.DeleteFunc(slices.Collect(strings.Lines(published)), func(line string) bool {
		return slices.Contains(was, line) && !slices.Contains(ours, line)
	})
	for _, line := range ours {
		if !slices.Contains(was, line) && !slices.Contains(merged, line) {
			merged = append(merged, line)
		}
	}
	return strings.Join(merged, ""), nil
}

func TestMergeShared(t *testing.T) {
	for name, c := range map[string]struct{ ancestor, published, local, want string }{
		"neighbouring ticks": {
			"# Plan\n- [ ] T1: a\n- [ ] T2: b", "# Plan\n- [x] T1: a\n- [ ] T2: b", "# Plan\n- [ ] T1: a\n- [x] T2: b", "# Plan\n- [x] T1: a\n- [x] T2: b\n",
		},
		"a local tick yields to an edit":     {"- [ ] T1: a\n", "- [ ] T1: other\n", "- [x] T1: a\n", "- [ ] T1: other\n"},
		"a published tick yields to an edit": {"- [ ] T1: a | status: ready\n", "- [x] T1: a | status: done\n", "- [ ] T1: b | status: ready\n", "- [ ] T1: b | status: ready\n"},
		"a tick yields to a removal":         {"- [ ] T1: a\n- [ ] T2: b\n", "- [ ] T2: b\n", "- [x] T1: a\n- [ ] T2: b\n", "- [ ] T2: b\n"},
		"an ID yields to a removal":          {"- [ ] a\n- [ ] T2: b\n", "- [ ] T3: a\n- [ ] T2: b\n", "- [ ] T2: b\n", "- [ ] T2: b\n"},
		"a local ID yields to a removal":     {"- [ ] a\n- [ ] T2: b\n", "- [ ] T2: b\n", "- [ ] T3: a\n- [ ] T2: b\n", "- [ ] T2: b\n"},
		"an edit outlives a removal":         {"- [ ] T1: a\n- [ ] T2: b\n", "- [ ] T2: b\n", "- [ ] T1: a\n  note\n- [ ] T2: b\n", "- [ ] T2: b\n- [ ] T1: a\n  note\n"},
		"an ID and an edit":                  {"- [ ] a\n", "- [ ] T1: a\n", "- [ ] a\n  note\n", "- [ ] T1: a\n  note\n"},
		"an edit and a local ID":             {"- [ ] a\n", "- [ ] a\n  note\n", "- [ ] T1: a\n", "- [ ] T1: a\n  note\n"},
		"two IDs for one task":               {"- [ ] a\n", "- [x] T1: a\n", "- [ ] T2: a\n- [ ] T3: b | deps: T2\n", "- [x] T1: a\n- [ ] T3: b | deps: T1\n"},
		"one new task on both sides":         {"", "- [ ] T1: a\n", "- [ ] T2: a\n  note\n", "- [ ] T1: a\n  note\n"},
		"one ID for two tasks":               {"", "- [ ] T1: a\n", "- [ ] T1: b\n- [ ] T2: c | deps: T1\n", "- [ ] T1: a\n- [ ] T3: b\n- [ ] T2: c | deps: T3\n"},
		"an edit after its task was renamed": {"- [ ] T1: b\n", "- [ ] T1: a\n- [ ] T2: b\n", "- [ ] T1: b\n  note\n", "- [ ] T1: a\n- [ ] T2: b\n  note\n"},
		"edits to different parts": {
			"- [ ] T1: a | priority: 1\n", "- [ ] T1: b | priority: 1 | status: blocked\n  diagnosis: x\n", "- [ ] T1: a | priority: 2\n  note\n",
			"- [ ] T1: b | priority: 2 | status: blocked\n  diagnosis: x\n  note\n",
		},
		"edits to one field": {"- [ ] T1: a | priority: 1\n", "- [ ] T1: a | priority: 2\n", "- [ ] T1: a | priority: 3\n", "- [ ] T1: a | priority: 3\n"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := MergeShared(c.ancestor, c.published, c.local, fakeLineMerge)
			if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
				t.Errorf("error %v (-want +got):\n%s", err, diff)
			}
		})
	}
}
