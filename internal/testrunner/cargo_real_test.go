//go:build real

package testrunner

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kelix/internal/testresult"
)

// cargoSample takes the toolchain's own programs, since rustup's proxies look for it under HOME.
func cargoSample(t *testing.T, name string) sample {
	t.Helper()
	bin := filepath.Join(os.Getenv("KELIX_REAL"), "rust", "bin")
	if _, err := os.Stat(bin); err != nil {
		root, err := exec.Command("rustc", "--print", "sysroot").Output()
		if err != nil {
			t.Fatal("Rust is not installed: ", err)
		}
		bin = filepath.Join(strings.TrimSpace(string(root)), "bin")
	}
	return sample{
		name: name, runner: "cargo test", check: "cargo test", programs: []string{bin + "/cargo", bin + "/rustc", bin + "/rustdoc"},
		selecting: func(word string) string { return "cargo test " + word },
		prepare: func(t *testing.T, _ string) {
			for _, entry := range os.Environ() {
				if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "CARGO") || strings.HasPrefix(name, "RUST") {
					t.Setenv(name, "")
					_ = os.Unsetenv(name) // it fails only for an invalid name
				}
			}
			t.Setenv("CARGO_NET_OFFLINE", "true")
		},
	}
}

func TestRealCargo(t *testing.T) { testRealRunner(t, cargoSample(t, "cargo")) }

func TestRealCargoWorkspace(t *testing.T) {
	p := cargoSample(t, "cargo_corners").open(t)
	const library = `
		shop::cart::asserts_with_message failed shop/src/cart.rs
		shop::cart::returns_error crashed shop/src/cart.rs
		shop::cart::unwraps crashed shop/src/cart.rs
		shop::stock::tests::prints passed shop/src/stock/checks.rs
		shop::stock::tests::trips_the_source failed shop/src/stock/checks.rs
		shop::tests::does_not_panic failed shop/src/lib.rs
		shop::tests::ignored skipped shop/src/lib.rs
		shop::tests::prints passed shop/src/lib.rs`
	const examples = `
		shop/src/lib.rs - one passed shop/src/lib.rs
		shop/src/lib.rs - one #2 failed shop/src/lib.rs`
	const programs = `
		my-till/src/main::opens passed my-till/src/main.rs
		my-till/tests/api::works passed my-till/tests/api.rs
		shop/tests/api::works passed shop/tests/api.rs`
	only := func(name, selector string) testresult.Request {
		return testresult.Request{Trial: true, Only: []testresult.Test{{Runner: "cargo test", Name: name, Selector: selector}}}
	}
	for _, c := range []resultsCase{
		{"cargo test -- --skip zaps", testresult.Request{Trial: true}, library + examples + programs},
		{"cargo t -q --color always -p shop --lib -- --nocapture --test-threads 1", testresult.Request{}, library},
		{"cd shop && cargo test -v --no-fail-fast --lib --test api 2>/dev/null", testresult.Request{}, library + "\nshop/tests/api::works passed shop/tests/api.rs"},
		{"cargo test --doc | cat", testresult.Request{}, examples},
		{"cargo test -p shop --test custom --test api | cat", testresult.Request{}, ""},
		{"cargo test", only("my-till/tests/api::zaps", ""), "my-till/tests/api::zaps crashed my-till/tests/api.rs"},
		{"cargo test", only("shop/src/lib.rs - one #2", "one"), examples},
		{"cargo test", only("absent::test", ""), ""},
		{"cargo test prints", testresult.Request{Trial: true, OnlyFiles: []string{"shop/tests/api.rs"}}, ""},
		{"cargo test", testresult.Request{Trial: true, OnlyFiles: []string{"shop/src/stock/checks.rs", "absent.rs"}}, `
			shop::stock::tests::prints passed shop/src/stock/checks.rs
			shop::stock::tests::trips_the_source failed shop/src/stock/checks.rs`},
		{"cargo test -q -p my-till -- --exact open", testresult.Request{SelectionOnly: true}, "selects none"},
		{"cargo test absent --no-run; cargo test -p shop absent", testresult.Request{SelectionOnly: true}, ""},
	} {
		p.expectResults(c)
	}
	t.Setenv("RUST_TEST_THREADS", "1")
	for _, command := range []string{"cargo test -q -p shop --lib", "cargo test -p shop --tests --no-fail-fast 2>/dev/null", "cargo test --lib -- --format terse", "cargo test --absent"} {
		p.expectSameOutput(command, `\d+\.\d+s|\(\d+\)`)
	}
}

func TestRealCargoTrialsShareNoBuilds(t *testing.T) {
	p := cargoSample(t, "cargo").open(t)
	shared := filepath.Join(t.TempDir(), "shared")
	t.Setenv("SHARED", shared)
	run := func(command string) {
		t.Helper()
		exit, _ := p.run(command, testresult.Request{Trial: true})
		if _, err := os.Stat(shared); err == nil || !exit.OK() {
			t.Fatalf("%s %s, and the shared folder: %v", command, exit, err)
		}
	}
	run(`cargo test --lib --target-dir "$SHARED"`)
	p.write("../.cargo/config.toml", "[build]\ntarget-dir = '"+shared+"'\n")
	run("cargo build && cargo test --lib")
	t.Setenv("CARGO_TARGET_DIR", shared)
	run(`cargo build && test -d "$CARGO_TARGET_DIR/debug"`)
}
