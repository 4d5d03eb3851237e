package source

import (
	"strings"
	"testing"
)

func TestRustDocTestsAreTests(t *testing.T) {
	const old = "//! ```\n//! one();\n//! ```\n\n/// Adds.\n/// ```\n/// assert_eq!(sum(1), 2);\n/// ```\n#[inline]\npub fn sum(n: u8) -> u8 {\n    n + 1\n}\n"
	code := strings.Replace(old, "n + 1", "n + 2", 1)
	for _, edit := range [][2]string{{"(1), 2", "(1), 3"}, {"one()", "two()"}} {
		now := strings.Replace(code, edit[0], edit[1], 1)
		if got := WithTestsOf("lib.rs", now, old); got != code || SameTests(File{"lib.rs", got, now}) {
			t.Errorf("with %s back:\n%s", edit[0], got)
		}
	}
	if reworded := strings.Replace(code, "Adds.", "Sums.", 1); WithTestsOf("lib.rs", reworded, old) != reworded || !SameTests(File{"lib.rs", code, reworded}) {
		t.Error("prose is taken for a test")
	}
}

func FuzzDocumentedLines(f *testing.F) {
	f.Add("//! a\n/// ```\n#[b]\n/// c\nfn d() {}\r\n/// e")
	f.Fuzz(func(t *testing.T, text string) {
		if got := withRustDocTests(text+"```", text+"```"); got != text+"```" {
			t.Errorf("got %q", got)
		}
	})
}
