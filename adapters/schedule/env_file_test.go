package schedule

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestVariables(t *testing.T) {
	got, bad := parseVariables("# keys\r\nA=1\r\n\nexport B='x $y' # why\nC=\"${A}2\"\nD=\n")
	if diff := cmp.Diff([]string{"A=1", "B=x $y", "C=12", "D="}, got); diff != "" || bad != 0 {
		t.Errorf("line %d (-want +got):\n%s", bad, diff)
	}
	for _, line := range []string{"B = 1", "B=a b", "B=$(id)", "B=<(id)", "B=pa$$word", "B=pa$unset_name", "B='open", "export B", "B=(1)", "B=a>b", "B=a&"} {
		if got, bad := parseVariables("A=1\n" + line + "\n"); bad != 2 {
			t.Errorf("%s: got %q and line %d", line, got, bad)
		}
	}
}

func FuzzVariables(f *testing.F) {
	f.Add("A=1\nexport B=\"$A\" C='x'\nD=${A:-$((1/0))}\n")
	f.Fuzz(func(t *testing.T, text string) {
		variables, bad := parseVariables(text)
		for _, variable := range variables {
			if bad > 0 || strings.Index(variable, "=") < 1 {
				t.Errorf("got %q and line %d", variable, bad)
			}
		}
	})
}
