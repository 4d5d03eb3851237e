package planning

import (
	"strings"
	"testing"
)

func FuzzParseMutant(f *testing.F) {
	f.Add("cart/cart.go", 14, "> to >=")
	f.Add("a:b.py", 1, `"x:2: y" to ""`)
	f.Fuzz(func(t *testing.T, file string, line int, change string) {
		want := Mutant{file, line, change}
		if got, ok := parseMutant(want.String()); !ok || got != want && !strings.Contains(file, ": ") {
			t.Errorf("%q is read as %+v", want, got)
		}
	})
}
