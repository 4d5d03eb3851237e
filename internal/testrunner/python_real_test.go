//go:build real

package testrunner

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"

	"kelix/internal/testresult"
	"kelix/loop/site"
)

// pythonSample uses the pinned Python, or else the system's.
func pythonSample(name, check string) sample {
	return sample{
		name: name, runner: name, check: check,
		selecting: func(word string) string { return check + " -k " + word },
		prepare: func(t *testing.T, _ string) {
			t.Helper()
			if bin := filepath.Join(os.Getenv("KELIX_REAL"), "python", "bin"); exec.Command(filepath.Join(bin, "python3"), "-V").Run() == nil {
				t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
			}
			t.Setenv("PYTHONPATH", "")
			// The versions of a sample's source have one size, and follow each other within a second.
			t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
		},
	}
}

var (
	pytestSample   = pythonSample("pytest", "python3 -m pytest")
	unittestSample = pythonSample("unittest", "python3 -m unittest")
)

func TestRealPytest(t *testing.T)   { testRealRunner(t, pytestSample) }
func TestRealUnittest(t *testing.T) { testRealRunner(t, unittestSample) }

// addPython writes the files of an archive of testdata.
func (p sampleProject) addPython(name string) {
	p.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		p.Fatal(err)
	}
	for _, file := range archive.Files {
		p.write(file.Name, string(file.Data))
	}
}

func (p sampleProject) expectPythonNames(exit site.Exit, want ...string) {
	p.Helper()
	var got []string
	for _, test := range exit.Tests.Tests {
		got = append(got, test.Name+" "+string(test.Outcome))
	}
	for _, unloaded := range exit.Tests.Unloaded {
		got = append(got, unloaded.Name+" unloaded")
	}
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare)); diff != "" {
		p.Errorf("(-want +got):\n%s", diff)
	}
}

func (p sampleProject) hasPythonModule(name string) bool {
	return exec.Command("python3", "-c", "import "+name).Run() == nil
}

func TestRealPythonIsReachedHoweverItStarts(t *testing.T) {
	p := pytestSample.open(t)
	p.write("site/sitecustomize.py", "import os\nos.environ['CUSTOMIZED'] = 'yes'\n")
	p.write("tests/test_site.py", "import os\ndef test_site():\n    assert os.environ['CUSTOMIZED']\n")
	const setup = `python3 -m venv --without-pip --system-site-packages .venv &&
		printf '#!/bin/sh\nexec .venv/bin/python -c "import pytest, sys; sys.exit(pytest.main())" "$@"\n' > .venv/bin/pytest && chmod +x .venv/bin/pytest`
	if exit, _ := p.run(setup, testresult.Request{}); !exit.OK() || len(exit.Tests.Runners) > 0 {
		t.Fatalf("the set-up %s", exit)
	}
	const file, adds = " tests/test_sum.py::test_adds", "tests/test_sum.py::test_adds passed"
	for _, command := range []string{
		"PYTHONPATH=. pytest" + file,
		"PYTHONPATH=src python3 -W error -m pytest -W error --strict-config" + file,
		"PYTHONPATH=$PYTHONPATH:src pytest" + file,
		".venv/bin/pytest" + file,
		"PYTHONPATH=src .venv/bin/pytest" + file,
		`export PYTHONPATH="$PWD/src"; .venv/bin/python -m pytest` + file,
		".venv/bin/python -m pytest" + file,
		`PATH="$PWD/.venv/bin:$PATH" pytest` + file,
		"cd tests && PYTHONPATH=.. pytest test_sum.py::test_adds",
	} {
		exit, _ := p.run(command, testresult.Request{})
		if p.expectPythonNames(exit, adds); !exit.OK() {
			t.Errorf("%s %s", command, exit)
		}
	}
	exit, _ := p.run("PYTHONPATH=site pytest tests/test_site.py", testresult.Request{})
	p.expectPythonNames(exit, "tests/test_site.py::test_site passed")
	if exit, _ = p.run("env PYTHONPATH=src .venv/bin/pytest"+file, testresult.Request{}); !exit.OK() {
		t.Errorf("out of reach, the command %s", exit)
	}
}

func TestRealPythonPrintsWhatItWouldHave(t *testing.T) {
	p := unittestSample.open(t)
	p.use("wrong")
	commands := []string{"python3 -m unittest -v", "python3 -m pytest", `python3 -c "import sys, unittest; print(sys.path)"`}
	if p.hasPythonModule("coverage") {
		commands = append(commands, "coverage run -m unittest; coverage report")
	}
	for _, command := range commands {
		command = "(" + command + ") 2>&1 | sed 's/ in [0-9.]*s//; s/==*/=/g'"
		plain := exec.Command("sh", "-c", command)
		plain.Dir = p.dir
		want, err := plain.Output()
		if _, got := p.run(command, testresult.Request{}); err != nil || got != string(want) {
			t.Errorf("%s: %v (-want +got):\n%s", command, err, cmp.Diff(string(want), got))
		}
	}
}

// Each test of the archive has the outcome that it should get as the second word of its title.
func TestRealPythonSortsFailures(t *testing.T) {
	p := pytestSample.open(t)
	p.addPython("python_failures")
	for command, files := range map[string][]string{"python3 -m pytest -x kinds": {"test_plain.py", "test_classes.py"}, "python3 -m unittest discover -f -s kinds -p test_classes.py": {"test_classes.py"}} {
		exit, _ := p.run(command, testresult.Request{Trial: true})
		want, got := 0, 0
		for _, file := range files {
			want += strings.Count(textOf(os.DirFS(p.dir), "kinds/"+file), "def test_")
		}
		for _, test := range exit.Tests.Tests {
			if got++; !strings.HasPrefix(test.Title, "test_"+string(test.Outcome)) || test.Outcome.IsFailure() == (test.Output == "") || strings.Contains(test.Output, p.dir) {
				t.Errorf("%s: got %+v", command, test)
			}
		}
		if got != want || len(exit.Tests.Runners) != 1 {
			t.Errorf("%s: %q reported %d of %d tests", command, exit.Tests.Runners, got, want)
		}
	}
}

func TestRealPythonCorners(t *testing.T) {
	needFullMatrix(t)
	p := unittestSample.open(t)
	p.addPython("python_corners")
	trial := testresult.Request{Trial: true}
	only := func(runner, name, file string) testresult.Request {
		return testresult.Request{Trial: true, Only: []testresult.Test{{Runner: runner, Name: name, File: file}}}
	}
	const pytest, discover = "python3 -m pytest ", "python3 -m unittest discover -s "
	for _, c := range []struct {
		name, command string
		request       testresult.Request
		isOK          bool
		want          []string
	}{
		{"inner runs of pytest", pytest + "nested", testresult.Request{}, true, []string{"nested/test_outer.py::Outer::test_starts_runners passed"}},
		{"inner runs of unittest", discover + "nested", testresult.Request{}, true, []string{"nested.test_outer.Outer.test_starts_runners passed"}},
		{"pytest dies", pytest + "dies", trial, false, []string{"dies/test_exit.py::Exit::test_exits crashed"}},
		{"unittest dies", discover + "dies", trial, false, []string{"dies.test_exit.Exit.test_exits crashed"}},
		{"pytest cannot load a file", pytest + "broken", trial, false, []string{"broken/test_a.py unloaded", "broken/test_b.py::B::test_b passed"}},
		{"unittest cannot load a file", "python3 -m unittest broken.test_a broken.test_b", trial, false, []string{"broken.test_a unloaded", "broken.test_b.B.test_b passed"}},
		{"pytest loads no other file", pytest + "broken", only("pytest", "broken/test_b.py::B::test_b", "broken/test_b.py"), true, []string{"broken/test_b.py::B::test_b passed"}},
		{"unittest loads no other file", discover + "broken", only("unittest", "broken.test_b.B.test_b", "broken/test_b.py"), true, []string{"broken.test_b.B.test_b passed"}},
		{"a conftest does not load", pytest + "unconfigured", trial, false, []string{"unconfigured/conftest.py unloaded"}},
		{"another runner's test", pytest + "broken -k b && " + discover + "broken -k b", only("go", "TestA", "a_test.go"), true, nil},
		{"values in pytest's names", pytest + "values/test_ids.py", trial, true, []string{"values/test_ids.py::test_id[<object object at ...>] passed", "values/test_ids.py::test_id[<object object at ...>]#2 passed", "values/test_ids.py::test_id[values/test_ids.py] passed"}},
		{"subtests", "python3 values/test_cases.py", testresult.Request{}, false, []string{
			"values.test_cases.Cases.test_rows failed", "values.test_cases.Cases.test_rows (n=1) passed", "values.test_cases.Cases.test_rows (n=1)#2 passed",
			"values.test_cases.Cases.test_rows (n=2) failed", "values.test_cases.Cases.test_rows (n=3) skipped",
		}},
		{"a program with a result class of its own", "python3 manage.py test tests.test_sum", testresult.Request{}, true, []string{"tests.test_sum.SumTest.test_adds passed", "tests.test_sum.SumTest.test_skips skipped"}},
	} {
		p.step(c.name, func(p sampleProject) {
			exit, _ := p.run(c.command, c.request)
			if p.expectPythonNames(exit, c.want...); exit.OK() != c.isOK || exit.Tests.SelectsNone {
				p.Errorf("the command %s, with %+v", exit, exit.Tests)
			}
		})
	}
	if _, err := os.Stat(filepath.Join(p.dir, ".pytest_cache/v/cache/lastfailed")); err == nil {
		t.Error("a trial's failures are in pytest's cache")
	}
	for command, want := range map[string][2]bool{
		pytest + "tests/test_sum.py::test_absent":         {true, true},
		pytest + "tests/test_sum.py::SumTest::test_skips": {true, true},
		pytest + "tests -k absent --collect-only":         {false, false},
		pytest + "nested": {false, false},
		"python3 -m unittest tests.test_sum.SumTest.test_skips":    {true, true},
		"python3 -m unittest tests.test_sum.SumTest":               {true, false},
		"python3 -m unittest tests.test_sum tests/test_cart.py":    {false, false},
		"PYTHONPATH=. python3 tests/test_sum.py SumTest.test_adds": {true, false},
	} {
		if exit, _ := p.run(command, testresult.Request{SelectionOnly: true}); [2]bool{exit.Tests.Selects, exit.Tests.SelectsNone} != want {
			t.Errorf("%s: got %+v", command, exit.Tests)
		}
	}
}

func TestRealPytestWithWorkers(t *testing.T) {
	p := pytestSample.open(t)
	if !p.hasPythonModule("xdist") {
		t.Skip("pytest-xdist is not installed")
	}
	p.use("wrong")
	p.write("tests/test_broken.py", "import absent\n")
	exit, _ := p.run("python3 -m pytest -n 2 -k 'compares or crashes'", testresult.Request{Trial: true})
	p.expectPythonNames(exit, "tests/test_broken.py unloaded", "tests/test_cart.py::TestCart::test_compares failed", "tests/test_cart.py::test_crashes crashed")
	if !exit.Tests.Selects || exit.Tests.SelectsNone {
		t.Errorf("got %+v", exit.Tests)
	}
	exit, _ = p.run("python3 -m pytest -n 2", testresult.Request{Trial: true, Only: []testresult.Test{testOf(exit, "crashes")}})
	p.expectPythonNames(exit, "tests/test_cart.py::test_crashes crashed")
}

func TestRealPythonSeesAnEditDespiteABytecodePrefix(t *testing.T) {
	p := unittestSample.open(t)
	t.Setenv("PYTHONDONTWRITEBYTECODE", "")
	const command = "PYTHONPYCACHEPREFIX=.cache python3 -c 'import cart; print(cart.larger(1, 2))'"
	source := filepath.Join(p.dir, "cart.py")
	// Both versions have one second of change, which lies after the bytecode's.
	second := time.Now().Add(time.Hour)
	for _, version := range [][2]string{{"max", "2\n"}, {"min", "1\n"}} {
		p.write("cart.py", "larger = "+version[0])
		if err := os.Chtimes(source, second, second); err != nil {
			t.Fatal(err)
		}
		if _, got := p.run(command, testresult.Request{}); got != version[1] {
			t.Errorf("with %s it printed %q", version[0], got)
		}
	}
}
