package testrunner

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kelix/internal/testresult"
)

func TestCargoArgs(t *testing.T) {
	for line, selects := range map[string]bool{
		"+nightly --color never test -rp shop -j2 --test api -- --skip slow --test-threads 1": false,
		"test --features=a total": true,
		"t -- --exact total":      true,
	} {
		if args := parseCargoArgs(strings.Fields(line)); args.selects() != selects || args.command != "test" && args.command != "t" {
			t.Errorf("%s: %+v", line, args)
		}
	}
}

func TestRustFailures(t *testing.T) {
	p := sampleProject{T: t, dir: t.TempDir()}
	p.write("lib.rs", "panic!(\"a\");\n#[test]\npanic!(\"b\");\ntodo!();\n")
	for place, want := range map[string]testresult.Outcome{
		"lib.rs:1:1:\na":                   testresult.Crashed,
		"lib.rs:3:1:\nb":                   testresult.Failed,
		"lib.rs:4:1:\nnot yet implemented": testresult.Crashed,
		"/rustc/1/library/core/src/slice/mod.rs:1:1:\nassertion failed: mid <= len": testresult.Crashed,
		"'assertion failed: false', lib.rs:9:1":                                     testresult.Failed,
		"lib.rs:9:1:\ncalled `Result::unwrap_err()` on an `Ok` value: 1":            testresult.Failed,
	} {
		if got := rustFailureOf("thread 't' panicked at "+place, p.dir); got != want {
			t.Errorf("%q is %s", place, got)
		}
	}
}

func FuzzCargoArgs(f *testing.F) {
	f.Add("+stable test -qp shop --lib total -- --format terse")
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, " ")
		if got := parseCargoArgs(words).all(); !slices.Equal(got, words) {
			t.Errorf("%q has become %q", words, got)
		}
	})
}

func FuzzCargoText(f *testing.F) {
	f.Add("     Running a (x/a-1)\nrunning 2 tests\ntest a ... ok\ntest b ... FAILED\nfailures:\n---- b stdout ----\nthread 'b' panicked at a.rs:1:1:\nno\n"+
		"test result: FAILED. 1 passed; 1 failed\n   Doc-tests a\nrunning 1 test\ntest a.rs - f (line 1) ... ok\ntest result: ok. 1 passed; 0 failed", true)
	f.Fuzz(func(t *testing.T, text string, isMerged bool) {
		results, printer := newCargoResults(&session{Root: "/shop"}, cargoCall{IsMerged: isMerged}), cargoPrinter{isTerse: true}
		results.take(fromStdout + `{"reason":"","manifest_path":"/shop/Cargo.toml","executable":"a-1","profile":{"test":true},"target":{"name":"a"}}`)
		for line := range strings.Lines(strings.ReplaceAll(text, "/dev", "")) { // a place is read
			results.take(fromStdout + line)
			results.take(fromStderr + line)
			printer.textOf(line)
		}
		expectWellFormed(t, results.report())
	})
}

func FuzzRustSource(f *testing.F) {
	f.Add("mod a { fn f() { '}'; \"mod b {\" } }", "a::f::case")
	file := filepath.Join(f.TempDir(), "lib.rs")
	f.Fuzz(func(t *testing.T, source, name string) {
		crate := rustCrate{modules: map[string]string{}, functions: map[string]bool{}}
		crate.addSource("", file, filepath.Dir(file), strings.ReplaceAll(source, "..", ""), nil)
		if got, title, itsCase := crate.locate(name); got != file || !strings.HasSuffix(name, title+itsCase) {
			t.Errorf("%q is %q and %q in %q", name, title, itsCase, got)
		}
	})
}
