package plansize

import (
	"strings"
	"testing"
)

func TestEachLimitIsExact(t *testing.T) {
	longest := strings.Repeat("x", LongestLine)
	for name, c := range map[string]struct {
		text string
		line int // 0 for no excess
	}{
		"longest lines":     {"a\n" + longest + "\r\n" + longest + "\r" + longest, 0},
		"a longer line":     {"a\r\n" + longest + "\n" + longest + "x\nb", 3},
		"most items":        {strings.Repeat("- a\n", MostItems), 0},
		"one more, unended": {strings.Repeat("- a\n", MostItems) + "- a", MostItems + 1},
		"most lines":        {strings.Repeat("\n", MostLines-1), 0},
		"one more line":     {strings.Repeat("\n", MostLines), MostLines},
	} {
		if got := OfList(c.text); (got == nil) != (c.line == 0) || got != nil && got.Line != c.line {
			t.Errorf("%s: got %+v, want line %d", name, got, c.line)
		}
	}
}
