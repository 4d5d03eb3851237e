package testrunner

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kelix/internal/testresult"
)

// goSample shares the build cache and the flags of the go that runs this test, so that the standard library is not compiled again.
func goSample(t *testing.T, name string) sample {
	t.Helper()
	output, err := exec.Command("go", "env", "GOCACHE", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	cache, root, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	return sample{
		name: name, runner: "go test", check: "go test ./...", programs: []string{root + "/bin/go"},
		selecting: func(word string) string { return "go test ./... -run '(?i)" + word + "'" },
		prepare: func(t *testing.T, _ string) {
			t.Setenv("GOCACHE", cache)
			t.Setenv("GOTOOLCHAIN", "local")
			t.Setenv("GOPROXY", "off")
			t.Setenv("XDG_CONFIG_HOME", "")
			// Otherwise go may leave a process that writes into HOME while it is removed.
			if output, err := exec.Command("go", "telemetry", "off").CombinedOutput(); err != nil {
				t.Fatal(err, string(output))
			}
		},
	}
}

func TestGo(t *testing.T) { testRunner(t, goSample(t, "go")) }

func TestGoPrintsWhatItWouldHave(t *testing.T) {
	p := goSample(t, "go_corners").open(t)
	for _, command := range []string{
		"go test ./... 2>/dev/null", "go test ./vetted 2>&1 >/dev/null", "go test -v . ./failing ./untested", "go test", "go test . -run Absent",
		"cd failing && GOFLAGS=\"$GOFLAGS -v\" go test", "go test -list . .", "go test ./absent",
	} {
		p.expectSameOutput(command, `\d+\.\d+s|\(cached\)`)
	}
	if _, printed := p.run("go test -json -run Prints .", testresult.Request{}); !strings.Contains(printed, `"Action":"pass","Package":"example.com/shop/v2","Test":"TestPrints"`) {
		t.Error("the events were not printed")
	}
	if _, printed := p.run("go test .; go test .", testresult.Request{}); !strings.Contains(printed, "(cached)") {
		t.Error("the cache was not used")
	}
	if _, printed := p.run("go test .", testresult.Request{Trial: true}); strings.Contains(printed, "(cached)") {
		t.Error("a trial used the cache")
	}
}

func TestGoResults(t *testing.T) {
	p := goSample(t, "go_corners").open(t)
	only := func(names ...string) testresult.Request {
		request := testresult.Request{Trial: true}
		for _, name := range names {
			request.Only = append(request.Only, testresult.Test{Runner: "go test", Name: name})
		}
		return request
	}
	for _, c := range []resultsCase{
		{"go test ./...", testresult.Request{}, `
			failing.TestQuiet passed failing/failing_test.go
			failing.TestFails failed failing/failing_test.go
			failing.TestFails/good passed failing/failing_test.go
			failing.TestFails/bad failed failing/failing_test.go
			failing.TestFails/bad/deep failed failing/failing_test.go
			failing.Example failed failing/failing_test.go
			shop.TestPrints passed shop_test.go
			shop.TestTable passed shop_test.go
			shop.TestTable/skipped skipped shop_test.go
			shop.TestTable/a/b passed shop_test.go
			shop.TestTable/a/b/c passed shop_test.go
			shop.TestSuite passed shop_test.go
			shop.TestSuite/TestMethod passed suite_test.go
			shop.FuzzSeeds passed shop_test.go
			shop.FuzzSeeds/seed#0 passed shop_test.go
			shop.Example passed shop_test.go
			unloaded unloaded
			vetted unloaded`},
		{"go -C other test -failfast", testresult.Request{Trial: true}, `
			other.TestWaits passed other/crash_test.go
			other.TestSubtestPanics crashed other/crash_test.go
			other.TestSubtestPanics/fails failed other/crash_test.go
			other.TestSubtestPanics/panics crashed other/crash_test.go
			other.TestParentPanics crashed other/crash_test.go
			other.TestParentPanics/fails failed other/crash_test.go
			other.TestExits crashed other/crash_test.go
			other.TestLast passed other/crash_test.go`},
		{"go test -C other -tags hang -timeout 100ms -run Hangs", testresult.Request{}, "other.TestHangs crashed other/hang_test.go"},
		{"go test ./...", only("vetted.TestFormat", "absent.TestAbsent"), "vetted.TestFormat passed vetted/vetted_test.go"},
		{"go test ./... -run 'Table/skip|Fails'", only("shop.TestTable/a/b", "shop.TestPrints"), `
			shop.TestTable passed shop_test.go
			shop.TestTable/skipped skipped shop_test.go`},
		{"go test ./...", testresult.Request{Trial: true, OnlyFiles: []string{"unloaded/unloaded_test.go"}}, "unloaded unloaded"},
		{"go test ./...", testresult.Request{Trial: true, OnlyFiles: []string{"test_cart.py"}}, ""},
		{"go test . -run Table/absent", testresult.Request{SelectionOnly: true}, "selects none"},
		{"go test . -run Table/skipped", testresult.Request{SelectionOnly: true}, "selects none"},
		{"GOFLAGS=\"$GOFLAGS -run=Absent\" go test .", testresult.Request{SelectionOnly: true}, "selects none"},
		{"go test . -args -test.run Absent", testresult.Request{SelectionOnly: true}, "selects none"},
		{"go test . -run '^$'; go test -list . .; go test . -run Absent", testresult.Request{SelectionOnly: true}, "selects none"},
		{"go test . ./untested ./failing -run Quiet", testresult.Request{SelectionOnly: true}, ""},
		{"go test . -run '^$'; go test . -run NONE -bench .; go test ./untested", testresult.Request{}, ""},
	} {
		p.expectResults(c)
	}
}

func TestWrapperAndShimDoNotLoop(t *testing.T) {
	p := goSample(t, "go").open(t)
	p.write("shims/go", `#!/bin/sh
IFS=:
for dir in $PATH; do [ "$dir/go" != "$0" ] && [ -x "$dir/go" ] && exec "$dir/go" "$@"; done`)
	if err := os.Chmod(filepath.Join(p.dir, "shims/go"), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Join(p.dir, "shims")+":"+os.Getenv("PATH"))
	p.expectResults(resultsCase{"go version && go test ./... -run Adds", testresult.Request{}, "cart.TestAdds passed cart/add_test.go"})
}

func TestGoArgs(t *testing.T) {
	for line, want := range map[string]string{
		"test -race -v -tags a ./a ./b -update -run X": "test -run=Y -race -tags a ./a ./b -update",
		"-C=dir test --test.run=X . -db name -v":       "-C=dir test -run=Y . -db name",
		"test . -short file -v":                        "test -run=Y . -short file -v",
		"test . -args -v":                              "test -run=Y . -args -v",
		"test -newer ./... -v":                         "",
		"test -c":                                      "",
		"test -run":                                    "",
		"vet ./...":                                    "",
	} {
		got := ""
		if args, isTest := parseGoArgs(strings.Fields(line), ""); isTest && args.runsPlainTests() {
			got = strings.Join(args.without("v").with("run", "Y").all(), " ")
		}
		if got != want {
			t.Errorf("%s has become %q", line, got)
		}
	}
}

func FuzzGoArgs(f *testing.F) {
	f.Add("-race ./a ./b -x y -run (a|b)/[/]|c -args -test.v", "'-run=a b'")
	f.Fuzz(func(t *testing.T, line, flags string) {
		words := append([]string{"test"}, strings.Split(line, " ")...)
		args, _ := parseGoArgs(words, flags)
		if got := args.all(); args.folder == nil && !slices.Equal(got, words) {
			t.Error(cmp.Diff(words, got))
		}
		args.narrowedTo(nil, goFunctions{"a": {"TestA"}})
	})
}

func FuzzGoEvents(f *testing.F) {
	f.Add("run T\nrun T/a\noutput T/a --- FAIL: T/a (0s)\nfail T/a\noutput T --- FAIL: T (0s)\noutput T panic: no\nfail T\nfail")
	f.Fuzz(func(t *testing.T, script string) {
		results, printer := newGoResults(goCall{Root: "/shop"}), newGoPrinter(io.Discard, io.Discard, goArgs{})
		for line := range strings.SplitSeq(script, "\n") {
			words := append(strings.SplitN(line, " ", 3), "", "")
			event, _ := json.Marshal(goEvent{Package: "p", Action: words[0], Test: words[1], Output: words[2] + "\n"})
			for _, text := range []string{line, string(event)} {
				results.take(text)
				printer.take(text)
			}
		}
		expectWellFormed(t, results.report())
	})
}

func TestGoSelectionOfASubtest(t *testing.T) {
	p := goSample(t, "go").open(t)
	for pattern, want := range map[string]bool{"Adds/absent": true, "Adds/": false, "Rows/.": false, "Rows/absent|Adds": false} {
		if exit, _ := p.run("go test ./... -run '"+pattern+"'", testresult.Request{SelectionOnly: true}); exit.Tests.SelectsNone != want {
			t.Errorf("-run %s: got %+v", pattern, exit.Tests)
		}
	}
}
