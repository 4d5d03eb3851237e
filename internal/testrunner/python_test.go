package testrunner

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"kelix/internal/testresult"
)

func TestParsePython(t *testing.T) {
	const ended = "the process ended during this test"
	for name, c := range map[string]struct {
		lines string
		want  testresult.Report
	}{
		"a test that never ends": {
			`{"selects":true}` + "\n" + `{"started":{"name":"a"}}` + "\n" + `{"ended":{"na`,
			testresult.Report{Selects: true, HasRun: true, Tests: []testresult.Test{{Runner: "pytest", Name: "a", Outcome: testresult.Crashed, Output: ended}}},
		},
		"a test that is tried again": {
			`{"started":{"name":"a"}}` + "\n" + `{"ended":{"name":"a","outcome":"failed"}}` + "\n" + `{"started":{"name":"a"}}` + "\n" + `{"ended":{"name":"a","outcome":"passed"}}`,
			testresult.Report{Tests: []testresult.Test{{Runner: "pytest", Name: "a", Outcome: testresult.Failed}, {Runner: "pytest", Name: "a", Outcome: testresult.Passed}}},
		},
		"a selection of none": {`{"selects":true}`, testresult.Report{Selects: true, SelectsNone: true}},
		"a selection of some": {`{"selects":true}` + "\n" + `{"ran":true}`, testresult.Report{Selects: true, HasRun: true}},
	} {
		c.want.Runners = []string{"pytest"}
		if diff := cmp.Diff(c.want, parsePython("pytest", []byte(c.lines))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func FuzzParsePython(f *testing.F) {
	f.Add([]byte(`{"selects":true}` + "\n" + `{"started":{"name":"a"}}` + "\n" + `{"ended":{"name":"a","outcome":"passed"}}` + "\n" + `{"unloaded":{"name":"b"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		report := parsePython("pytest", data)
		for _, test := range report.Tests {
			if test.Runner != "pytest" {
				t.Errorf("got %+v", test)
			}
		}
		if report.SelectsNone && !report.Selects {
			t.Errorf("got %+v", report)
		}
	})
}

func TestRecognisePython(t *testing.T) {
	project := fstest.MapFS{"t/test_a.py": {Data: []byte("unittest.main()")}, "build.py": {}}
	for command, want := range map[string][]string{
		"uv run pytest":                    {"pytest"},
		"PYTHONPATH=src .venv/bin/pytest":  {"pytest"},
		"coverage run -m unittest":         {"unittest"},
		"python3 manage.py test":           {"unittest"},
		"cd t && python3 test_a.py":        {"unittest"},
		"pip install pytest":               nil,
		"python3 build.py; ./manage.py up": nil,
	} {
		if diff := cmp.Diff(want, Recognise(project, []string{command})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", command, diff)
		}
	}
}

func TestPythonPathOfACommandKeepsTheFolder(t *testing.T) {
	for command, want := range map[string]string{
		"PYTHONPATH=src /usr/bin/python3 -m pytest": "PYTHONPATH='/my home/python':src /usr/bin/python3 -m pytest",
		`export PYTHONPATH="a b"; PYTHONPATH=c t`:   `export PYTHONPATH='/my home/python':"a b"; PYTHONPATH='/my home/python':c t`,
		`PYTHONPATH= t; PYTHONPATH="$X" t`:          `PYTHONPATH= t; PYTHONPATH="$X" t`,
		"echo PYTHONPATH=src":                       "echo PYTHONPATH=src",
	} {
		if got := keepPythonFolder("/my home", command); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
