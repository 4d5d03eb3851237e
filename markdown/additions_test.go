package markdown

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestGraft(t *testing.T) {
	for _, c := range []struct{ name, shown, left, now, want string }{
		{"the owner's bytes stay", "\ufeffa  \r\n\r\nb", "a\nx\n\nb\ny\n", "\ufeffa  \r\n\r\nb", "\ufeffa  \r\nx\r\n\r\nb\r\ny\r\n"},
		{"blank lines are not missed", "a\n\n\nb\n", "a\nb\nx\n", "a\n\n\nb\n", "a\n\n\nb\nx\n"},
		{"after the owner's additions", "a\n", "a\nx\n", "a\n  note\nb\n", "a\n  note\nb\nx\n"},
		{"before a line that is still there", "a\nb\n\nc\n", "a\nx\nb\n\nc\n", "A\nB\n\nc\n", "A\nB\n\nx\nc\n"},
	} {
		shown := Parse(c.shown)
		added, lost := shown.Additions(Parse(c.left))
		if got := shown.Graft(added, Parse(c.now)); lost != nil || got != c.want {
			t.Errorf("%s: got %q, lost %v", c.name, got, lost)
		}
	}
}

func TestAdditionsAreFoundAndLossesNamed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\n", "  a\n", "\n"})).Draw(t, "lines")
		var kept []string
		for _, line := range lines {
			if rapid.Bool().Draw(t, "kept") {
				kept = append(kept, line)
			}
		}
		whole, part := Parse(strings.Join(lines, "")), Parse(strings.Join(kept, ""))
		added, lost := part.Additions(whole)
		if got := part.Graft(added, part); lost != nil || !slices.Equal(strings.Fields(got), strings.Fields(whole.Source)) {
			t.Fatalf("got %q, lost %v", got, lost)
		}
		if _, lost := whole.Additions(part); (lost != nil) != (len(strings.Fields(part.Source)) < len(strings.Fields(whole.Source))) {
			t.Fatalf("lost %v", lost)
		}
	})
}
