package testrunner

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"kelix/internal/testresult"
)

func projectOf(files map[string]string) fstest.MapFS {
	project := fstest.MapFS{}
	for name, text := range files {
		project[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return project
}

func TestRunnersForASelection(t *testing.T) {
	for _, variable := range []string{"GOFLAGS", "NODE_OPTIONS", "MAVEN_ARGS"} {
		t.Setenv(variable, " ")
	}
	project := projectOf(map[string]string{
		"Makefile": "include mk/*.mk\nall: plain\nplain:\n\tgo test ./...\nbench:\n\tgo test -run='^$$' -bench .\n" +
			"one: plain\n\t@$(GO) test \\\n\t\t-run $(RUN)\nboth: one\n\tpytest\nsub:\n\t$(MAKE) -C sub T=a.B.c\n",
		"mk/rust.mk":       "TEST = cargo test\nFLAGS ?= --all\n%.rust:\n\ttrue\n",
		"rust.mk":          "include mk/rust.mk\ntest:\n\t$(TEST) $(FLAGS)\n",
		"sub/Makefile":     "test:\n\tsh t.sh\n",
		"sub/t.sh":         `python3 -m unittest "$T"`,
		"ci/a.sh":          `. "$(dirname "$0")/b.sh"; sh ci/a.sh`,
		"ci/b.sh":          "cargo test total",
		"package.json":     `{"scripts": {"test": "vitest --run", "one": "npm t -- -t total", "rust": "cargo test"}}`,
		"justfile":         "test name:\n  cargo test {{name}}\n",
		"tests/test_it.py": "unittest.main()",
	})
	const node = "Jest,Vitest"
	for command, want := range map[string]string{
		"go test ./...; pytest -m slow; npm test; cargo test -p shop; mvn -DskipTests test": "",
		"python3 -m unittest tests.test_it; python3 -m unittest discover -s t":              "",
		"docker build -t x . && sort -k 2 && rsync --dry-run a b":                           "",
		"make; make bench; make -f rust.mk":                                                 "",

		"go test ./cart -run Total":                "go test",
		"go test --run Total":                      "go test",
		`go test -run "^$1$"`:                      "go test",
		"GOFLAGS=-run=Total make":                  "go test",
		"make one RUN=Total":                       "go test",
		"make both":                                "go test,pytest",
		"make sub":                                 "unittest",
		"make -f rust.mk FLAGS=total":              "cargo test",
		"FLAGS=total make -f rust.mk":              "cargo test",
		"sh ci/a.sh":                               "cargo test",
		"just test total":                          "cargo test",
		"npm run rust -- total":                    "cargo test",
		"pytest -qk total":                         "pytest",
		"uv run pytest t.py::test_total":           "pytest",
		"python3 -m unittest tests.test_it.It":     "unittest",
		"python3 -m unittest discover -k total":    "unittest",
		"python3 tests/test_it.py It":              "unittest",
		"npm run one":                              node,
		"npx jest --testNamePattern=total":         node,
		"node --test --test-name-pattern 'a cart'": node + ",node:test",
		"./mvnw -Dtest=CartTest test":              "Maven",
	} {
		var got []string
		for _, r := range runnersFor(&session{Request: testresult.Request{SelectionOnly: true}, behind: sourcesOf(project, []string{quoteWords([]string{"sh", "-c", command})})}) {
			got = append(got, r.name())
		}
		if slices.Sort(got); strings.Join(got, ",") != want {
			t.Errorf("%s: got %q, want %s", command, got, want)
		}
	}
}

func TestNeedsUnset(t *testing.T) {
	t.Setenv("PYTHONPATH", "")
	for _, c := range []struct {
		command string
		files   map[string]string
		want    bool
	}{
		{"PYTHONPATH=src pytest", map[string]string{"Makefile": "export PYTHONPATH := src"}, false},
		{"PYTHONPATH=src:$PYTHONPATH pytest", nil, true},
		{"make test", map[string]string{"Makefile": "include py.mk", "py.mk": "export PYTHONPATH ?= src"}, true},
		{"sh a.sh", map[string]string{"a.sh": "cd ci && ./b.sh", "ci/b.sh": `export PYTHONPATH="${PYTHONPATH:-src}"`}, true},
		{"uv run --env-file .env pytest", map[string]string{".env": "PYTHONPATH=src"}, true},
	} {
		if got := sourcesOf(projectOf(c.files), []string{c.command}).needsUnset("PYTHONPATH"); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func FuzzSources(f *testing.F) {
	f.Add("make a", "A = $(A)$(A)\ninclude Makefile\na: a $(A)\n\t$(MAKE) -C a/.. $(A)\n\tsh Makefile\n")
	f.Add("npm t -- a", `{"scripts": {"test": "npm t -- a"}}`)
	f.Fuzz(func(t *testing.T, command, text string) {
		behind := sourcesOf(projectOf(map[string]string{"Makefile": text, "package.json": text}), []string{command})
		for _, r := range runners {
			r.maySelect(behind)
		}
		if len(behind.calls) > mostSourceCalls || len(behind.text) > 3*mostSourceBytes+len(command) {
			t.Errorf("read %d calls and %d bytes", len(behind.calls), len(behind.text))
		}
	})
}

func TestCommandWithoutASelectionIsLeftAlone(t *testing.T) {
	p := goSample(t, "go").open(t)
	exit, printed := p.run(`go test ./... >/dev/null && echo "$PATH$KELIX_TEST_ROOT"; ls .git`, testresult.Request{SelectionOnly: true})
	if _, err := os.Stat(p.state); err == nil || !exit.OK() || printed != os.Getenv("PATH")+"\nHEAD\n" {
		t.Errorf("the command %s and printed %q; the support folder: %v", exit, printed, err)
	}
}

func TestDefaultsOfVariablesAreKept(t *testing.T) {
	p := goSample(t, "go").open(t)
	t.Setenv("PYTHONPATH", "")
	t.Setenv("NODE_OPTIONS", "")
	p.write("outer.sh", "sh inner.sh")
	p.write("inner.sh", `echo "${PYTHONPATH:-src} ${NODE_OPTIONS:---no-warnings}"`)
	if _, printed := p.run("sh outer.sh", testresult.Request{}); printed != "src --no-warnings\n" {
		t.Errorf("printed %q", printed)
	}
}

func TestWrapperBecomesTheProgramHoweverItIsStarted(t *testing.T) {
	p := goSample(t, "go").open(t)
	for _, command := range []string{
		`env -i "$(command -v go)" version`, `"$(readlink -f "$(command -v go)")" version`, `ln -s "$(command -v go)" other && ./other version`,
	} {
		if exit, printed := p.run(command, testresult.Request{}); !exit.OK() || !strings.HasPrefix(printed, "go version") {
			t.Errorf("%s %s, and printed %q", command, exit, printed)
		}
	}
}

func TestWrapperOfAKelixWithASpaceInItsPath(t *testing.T) {
	self, script := filepath.Join(t.TempDir(), "my kelix's"), filepath.Join(t.TempDir(), "go")
	if err := os.WriteFile(self, []byte("#!/bin/sh\necho \"$@\""), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := writeWrapper(self, script); err != nil {
		t.Fatal(err)
	}
	if got, err := exec.Command(script, "version").Output(); string(got) != wrapperArgument+" "+script+" version\n" {
		t.Errorf("printed %q: %v", got, err)
	}
}
