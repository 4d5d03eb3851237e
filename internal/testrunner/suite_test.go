package testrunner

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"kelix/adapters/proc"
	"kelix/internal/testresult"
	"kelix/loop/site"
)

func TestMain(m *testing.M) {
	RunWrapper()
	os.Exit(m.Run())
}

// sample is a small project for one runner, in testdata/NAME.txtar.
//
// One test file has the tests "adds" and "skips". Another has "compares", "crashes" and "rows", which has two
// cases. A test's title holds its word, in any case. All but "skips" pass. The archive's folders wrong/ and
// unnamed/ hold other versions of the source: with the first, "compares" fails and "crashes" crashes; the second
// lacks the function that "compares" calls.
type sample struct {
	name, runner string
	check        string
	// selecting returns a command that asks for the tests with a word in their names.
	selecting func(word string) string
	// prepare readies the project's folder and the environment, which by then has its own HOME and PATH.
	prepare func(t *testing.T, dir string)
	// programs are linked into PATH.
	programs []string
	// steps names the only steps of the suite to run. Without it all run.
	steps []string
}

type sampleProject struct {
	*testing.T
	dir, state string
	archive    *txtar.Archive
	steps      []string
}

func (s sample) open(t *testing.T) sampleProject {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", s.name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	p := sampleProject{T: t, dir: filepath.Join(home, "my shop"), state: filepath.Join(home, "kelix's state"), archive: archive, steps: s.steps}
	p.write(".git/HEAD", "ref: refs/heads/main\n")
	p.write("check.sh", "set -e\n"+s.check+"\n")
	p.write("Makefile", "test:\n\t@"+strings.ReplaceAll(s.check, "$", "$$")+"\n")
	p.use("")
	bin := filepath.Join(home, "bin")
	for _, program := range s.programs {
		path, err := exec.LookPath(program)
		if err == nil {
			_ = os.Mkdir(bin, 0o777)
			err = os.Symlink(path, filepath.Join(bin, filepath.Base(program)))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	if s.prepare != nil {
		s.prepare(t, p.dir)
	}
	return p
}

func (p sampleProject) write(name, text string) {
	p.Helper()
	file := filepath.Join(p.dir, name)
	_ = os.MkdirAll(filepath.Dir(file), 0o777)
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		p.Fatal(err)
	}
}

// use writes one version of the source, or with "" the project as it starts.
func (p sampleProject) use(version string) {
	for _, file := range p.archive.Files {
		folder, rest, _ := strings.Cut(file.Name, "/")
		if version == "" && folder != "wrong" && folder != "unnamed" {
			p.write(file.Name, string(file.Data))
		} else if folder == version {
			p.write(rest, string(file.Data))
		}
	}
}

func (p sampleProject) run(command string, request testresult.Request) (exit site.Exit, output string) {
	p.Helper()
	var printed bytes.Buffer
	exit, err := Run(p.Context(), proc.NewSupervisor(filepath.Join(p.TempDir(), "processes")), p.state, site.Command{
		Args: []string{"/bin/sh", "-c", command}, Dir: p.dir, Output: &printed, Timeout: 5 * time.Minute, Tests: &request,
	})
	if err != nil {
		p.Fatal(err)
	}
	p.Logf("$ %s\n%s%+v", command, &printed, exit.Tests)
	return exit, printed.String()
}

var sampleWords = []string{"adds", "skips", "compares", "crashes", "rows"}

func wordOf(test testresult.Test) string {
	for _, word := range sampleWords {
		if strings.Contains(strings.ToLower(test.Title), word) {
			return word
		}
	}
	return test.Name
}

func testOf(exit site.Exit, word string) testresult.Test {
	for _, test := range exit.Tests.Tests {
		if wordOf(test) == word {
			return test
		}
	}
	return testresult.Test{}
}

func outcomes(exit site.Exit) map[string]testresult.Outcome {
	found := map[string]testresult.Outcome{}
	for _, test := range exit.Tests.Tests {
		found[wordOf(test)] = test.Outcome
	}
	return found
}

func (p sampleProject) expect(exit site.Exit, isOK bool, want map[string]testresult.Outcome) {
	p.Helper()
	if diff := cmp.Diff(want, outcomes(exit)); diff != "" || exit.OK() != isOK {
		p.Errorf("the command %s; outcomes (-want +got):\n%s", exit, diff)
	}
}

// testRunner is the suite that every runner has to pass.
func testRunner(t *testing.T, s sample) {
	const passed, skipped = testresult.Passed, testresult.Skipped
	p := s.open(t)
	var first site.Exit
	for _, way := range [][2]string{{"directly", s.check}, {"behind make", "make test"}, {"behind a script", "sh check.sh"}} {
		p.step(way[0], func(p sampleProject) {
			if _, err := exec.LookPath("make"); err != nil && way[1] == "make test" {
				p.Skip("make is not installed")
			}
			exit, _ := p.run(way[1], testresult.Request{})
			p.expect(exit, true, map[string]testresult.Outcome{"adds": passed, "skips": skipped, "compares": passed, "crashes": passed, "rows": passed})
			if got := Recognise(os.DirFS(p.dir), []string{way[1]}); !slices.Equal(got, []string{s.runner}) || !slices.Equal(exit.Tests.Runners, got) || exit.Tests.Selects {
				p.Errorf("recognised %q, and ran %+v", got, exit.Tests)
			}
			p.expectNamesAndFiles(exit)
			if first.Tests == nil {
				first = exit
			} else if was, is := testOf(first, "adds"), testOf(exit, "adds"); was != is {
				p.Errorf("%+v has become %+v", was, is)
			}
		})
	}
	for word, ranNone := range map[string]bool{"adds": false, "skips": true, "absent": true} {
		p.step("selecting "+word, func(p sampleProject) {
			exit, _ := p.run(s.selecting(word), testresult.Request{SelectionOnly: true})
			if hasPassed := exit.OK() && !exit.Tests.SelectsNone; hasPassed == ranNone {
				p.Errorf("the command %s, with %+v", exit, exit.Tests)
			}
		})
	}
	p.testEmptySelections(s)
	p.testTrials(s, first)
}

// testEmptySelections has a call that finds no test behind other commands, and beside calls that do.
func (p sampleProject) testEmptySelections(s sample) {
	none := s.selecting("skips")
	p.write("none.sh", none+"\n")
	p.write("none.mk", "NONE = "+strings.NewReplacer("$", "$$", "#", `\#`).Replace(none)+"\ntest:\n\t$(NONE)\n")
	for _, c := range []struct {
		name, command       string
		isProofOff, ranNone bool
	}{
		{"behind a script", "sh none.sh", true, true},
		{"behind make", "make -f none.mk", true, true},
		{"before all tests", none + "; " + s.check, true, false},
		{"before all tests with proof", none + "; " + s.check, false, false},
		{"after another selection", s.selecting("adds") + "; " + none, true, false},
	} {
		p.step("selecting none "+c.name, func(p sampleProject) {
			if _, err := exec.LookPath("make"); err != nil && strings.HasPrefix(c.command, "make") {
				p.Skip("make is not installed")
			}
			if exit, _ := p.run(c.command, testresult.Request{SelectionOnly: c.isProofOff}); exit.Tests.HasRun == c.ranNone || exit.Tests.SelectsNone != c.ranNone {
				p.Errorf("the command %s, with %+v", exit, exit.Tests)
			}
		})
	}
}

const onlyInFullMatrix = "to keep CI short, this runs only with make test-real MATRIX=full, or KELIX_MATRIX=full"

func (p sampleProject) step(name string, test func(p sampleProject)) {
	p.Run(name, func(t *testing.T) {
		if p.steps != nil && !slices.Contains(p.steps, name) {
			t.Skip(onlyInFullMatrix)
		}
		test(sampleProject{T: t, dir: p.dir, state: p.state, archive: p.archive})
	})
}

// testTrials asks for the tests of a first run again, also with the other versions of the source.
func (p sampleProject) testTrials(s sample, first site.Exit) {
	const passed = testresult.Passed
	p.step("only one test", func(p sampleProject) {
		exit, _ := p.run("sh check.sh", testresult.Request{Trial: true, Only: []testresult.Test{testOf(first, "compares")}})
		if got := outcomes(exit); got["compares"] != passed || got["adds"] == passed {
			p.Errorf("ran %v", got)
		}
	})
	p.step("only one file", func(p sampleProject) {
		exit, _ := p.run("sh check.sh", testresult.Request{Trial: true, OnlyFiles: []string{testOf(first, "adds").File}})
		if got := outcomes(exit); got["adds"] != passed || got["compares"] == passed {
			p.Errorf("ran %v", got)
		}
	})
	p.step("wrong code", func(p sampleProject) {
		p.use("wrong")
		exit, printed := p.run(s.check, testresult.Request{})
		if failed := testOf(exit, "compares"); exit.OK() || failed.Outcome != testresult.Failed || failed.Output == "" || !strings.Contains(strings.ToLower(printed), "compares") {
			p.Errorf("the command %s, with %+v", exit, failed)
		}
		exit, _ = p.run(s.check, testresult.Request{Trial: true, Only: []testresult.Test{testOf(first, "crashes")}})
		if crashed := testOf(exit, "crashes"); crashed.Outcome != testresult.Crashed {
			p.Errorf("got %+v", crashed)
		}
	})
	p.step("a missing name", func(p sampleProject) {
		p.use("unnamed")
		exit, _ := p.run(s.check, testresult.Request{Trial: true})
		if test := testOf(exit, "compares"); exit.OK() || test.Outcome != testresult.Missing && (test.Name != "" || len(exit.Tests.Unloaded) == 0) {
			p.Errorf("the command %s, with %+v", exit, exit.Tests)
		}
	})
}

func (p sampleProject) expectNamesAndFiles(exit site.Exit) {
	p.Helper()
	names, cases := map[string]bool{}, 0
	for _, test := range exit.Tests.Tests {
		text, err := os.ReadFile(filepath.Join(p.dir, test.File))
		if names[test.Name] || strings.Contains(test.Name, p.dir) || !strings.HasSuffix(test.Name, test.Case) || err != nil || !strings.Contains(strings.ToLower(string(text)), wordOf(test)) {
			p.Errorf("%+v lacks a name of its own, or its file: %v", test, err)
		}
		if names[test.Name] = true; wordOf(test) == "rows" {
			cases++
		}
	}
	if cases < 2 {
		p.Errorf("rows has %d cases", cases)
	}
}
