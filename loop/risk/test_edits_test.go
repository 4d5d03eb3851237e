package risk_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kelix/loop/risk"
)

func describeEdits(files ...risk.File) string {
	edits := risk.EditsOfTests(files)
	var found []string
	for _, name := range slices.Sorted(maps.Keys(edits.Written)) {
		if edits.Written[name] {
			found = append(found, "writes "+name)
		}
	}
	for _, old := range slices.Sorted(maps.Keys(edits.Renamed)) {
		found = append(found, "renames "+old+" to "+edits.Renamed[old])
	}
	for _, file := range files {
		if edits.Extended[file.Path] {
			found = append(found, "only extends "+file.Path)
		}
	}
	if edits.ChangesHelpers {
		found = append(found, "changes helpers")
	}
	return strings.Join(found, ", ")
}

func TestEditsOfTests(t *testing.T) {
	files := map[string]string{
		"a_test.go": "package a\n\nvar want = 3\n\nfunc fill() int {\n\treturn 1\n}\n\nfunc TestSum(t *testing.T) {\n\tcheck(sum(fill()), want)\n}\n\nfunc TestTax(t *testing.T) {\n\tcheck(tax(), 1)\n}\n",
		"test_a.py": samples["test_a.py"], "a.test.ts": samples["a.test.ts"], "lib.rs": samples["lib.rs"], "ATest.java": samples["ATest.java"],
	}
	for _, c := range []struct{ path, old, now, want string }{
		{"a_test.go", "", "", ""},
		{"a_test.go", "func TestTax", "func TestNew(t *testing.T) {\n\tcheck(2)\n}\n\nfunc TestTax", "writes TestNew, only extends a_test.go"},
		{"a_test.go", "func TestTax", "func TestCopy(t *testing.T) {\n\tcheck(tax(), 1)\n}\n\nfunc TestTax", "writes TestCopy, only extends a_test.go"},
		{"a_test.go", "func TestTax", "func init() {\n\twant = 4\n}\n\nfunc TestNew(t *testing.T) {\n\tcheck(2)\n}\n\nfunc TestTax", "writes TestNew"},
		{"a_test.go", "want = 3\n", "want = 4\n\nfunc TestNew(t *testing.T) {\n\tcheck(2)\n}\n", "writes TestNew, changes helpers"},
		{"a_test.go", "tax(), 1", "tax(), 2", "writes TestTax"},
		{"a_test.go", "tax(), 1)", "tax(), 1) // by law", ""},
		{"a_test.go", "TestTax", "TestDuty", "renames TestTax to TestDuty"},
		{"a_test.go", "TestTax(t *testing.T) {\n\tcheck(tax(), 1", "TestDuty(t *testing.T) {\n\tcheck(tax(), 2", "writes TestDuty"},
		{"a_test.go", "return 1", "return 2", "changes helpers"},
		{"test_a.py", "test_tax", "test_duty", "renames test_tax to test_duty"},
		{"test_a.py", "== 1\n", "== 1\n\ndef test_new():\n    assert new()\n", "writes test_new, only extends test_a.py"},
		{"test_a.py", "== 1\n", "== 1\n\ndef test_tax():\n    pass\n", "writes test_tax"},
		{"test_a.py", "== 1\n", "== 1\n\ndef test_new():\n    assert new()\n\ntax = lambda: 1\n", "writes test_new"},
		{"test_a.py", "fill()", "fill(2)", "changes helpers"},
		{"a.test.ts", "toBe(3)", "toBe(4)", "writes sums"},
		{"a.test.ts", "'sums'", "'adds up'", "renames sums to adds up"},
		{"a.test.ts", "[1],", "[2],", "writes takes %d"},
		{"a.test.ts", "  it.each", "  it('is new', () => {\n    take(0)\n  })\n  it.each", "writes is new, only extends a.test.ts"},
		{"lib.rs", "assert!(sum())", "assert!(!sum())", "writes sums"},
		{"lib.rs", "fn sums", "fn adds", "renames sums to adds"},
		{"ATest.java", "(3,", "(4,", "writes sums"},
	} {
		before := files[c.path]
		if !strings.Contains(before, c.old) {
			t.Fatalf("%s has no %q", c.path, c.old)
		}
		got := describeEdits(risk.File{Path: c.path, Before: before, After: strings.Replace(before, c.old, c.now, 1), IsTest: c.path != "lib.rs"})
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s, %q to %q (-want +got):\n%s", c.path, c.old, c.now, diff)
		}
	}
}

func TestMovedTestsAreNotWritten(t *testing.T) {
	const test = "package a\n\nfunc TestSum(t *testing.T) {\n\tsum(1)\n}\n"
	for after, want := range map[string]string{
		test: "", strings.Replace(test, "Sum", "Total", 1): "renames TestSum to TestTotal", strings.Replace(test, "1", "2", 1): "writes TestSum",
	} {
		got := describeEdits(risk.File{Path: "a_test.go", Before: test, IsTest: true}, risk.File{Path: "b_test.go", After: after, IsTest: true})
		if got != want {
			t.Errorf("moved as %q: got %q, want %q", after, got, want)
		}
	}
}

func TestTestsThatFollowTheirCodeOrMove(t *testing.T) {
	const both = "def test_sum():\n    assert total(1) == 2\n\ndef test_tax():\n    assert tax(10) == 1\n"
	sum, tax, _ := strings.Cut(both, "\n\n")
	edited := func(old, now string) risk.File {
		return risk.File{Path: "test_a.py", Before: both, After: strings.Replace(both, old, now, 1), IsTest: true}
	}
	for want, file := range map[string]risk.File{
		"writes test_duty, renames test_tax to test_duty": edited("test_tax():\n    assert tax", "test_duty():\n    assert duty"),
		"writes test_more, renames test_tax to test_more": edited(tax, "def test_more():\n    assert tax(10) == 1\n    assert tax(0) == 0\n"),
		"writes test_fee": edited(tax, "def test_fee():\n    assert fee(20) == 1\n"),
	} {
		if got := describeEdits(file); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := risk.EditsOfTests([]risk.File{edited("assert tax(10) == 1", "pass")}).Emptied; !maps.Equal(got, map[string]bool{"test_tax": true}) {
		t.Errorf("emptied: %v", got)
	}
	split := []risk.File{{Path: "test_a.py", Before: both, IsTest: true}, {Path: "test_sum.py", After: sum, IsTest: true}, {Path: "test_tax.py", After: tax, IsTest: true}}
	if whole, half := risk.EditsOfTests(split).Moved, risk.EditsOfTests(split[:2]).Moved; whole["test_a.py"] == "" || len(half) > 0 {
		t.Errorf("moved: %v, and with a test lost %v", whole, half)
	}
}
