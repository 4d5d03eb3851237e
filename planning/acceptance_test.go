package planning

import (
	"path"
	"strings"
	"testing"
)

func TestParseAcceptance(t *testing.T) {
	phase := assess(t, "", oneRequired, nil).Phases[0]
	for line, want := range map[string]string{
		"- R1: tests/test_a.py":         "R1 tests/test_a.py",
		"* **r1**: `./tests/a b.py`\r":  "R1 tests/a b.py",
		"- R1: `tests/__init__.py`":     "R1 tests/__init__.py",
		"Prose on R1: tests/a.py":       "",
		"<!-- - R1: tests/a.py -->":     "",
		"- R2: tests/a.py":              "warning",
		"- tests/a.py":                  "warning",
		"- R1:":                         "error",
		"- R1: ../a_test.go":            "error",
		"- R1: /etc/a_test.go":          "error",
		"- R1: .git/hooks/pre-commit":   "error",
		"- R1: sub/.KELIX/a_test.go":    "error",
		"- R1: tests/../../a_test.go":   "error",
		"- R1: tests/a.py\n- R1: b.sh ": "R1 tests/a.py R1 b.sh",
	} {
		tests, problems := phase.ParseAcceptance("# Tests\n\n" + line + "\n")
		requireLineAndHint(t, problems...)
		var got []string
		for _, test := range tests {
			got = append(got, test.Requirement, test.Path)
		}
		for _, problem := range problems {
			got = append(got, map[bool]string{true: "warning", false: "error"}[problem.Warning])
		}
		equal(t, line, want, strings.Join(got, " "))
	}
}

// FuzzAcceptance reads any list, and writes one with any path and remark, as a tester may cause them.
func FuzzAcceptance(f *testing.F) {
	f.Add("- R1: `tests/a.py`\n- R9: b\n- R1: ../c\n", "tests/test_total.py")
	for _, text := range []string{"- R1: tests/b.py", "```", "<!--", "1. R1: b", "    - R1: b"} {
		for _, file := range []string{"tests/a b.py", "tests/<!--.py", "tests/<!-- a -->.py", "*a*_test.go", "größe|合計.rs", `tests\a.py`} {
			f.Add(text, file)
		}
	}
	phase := assess(f, "", oneRequired, nil).Phases[0]
	f.Fuzz(func(t *testing.T, text, file string) {
		tests, problems := phase.ParseAcceptance(text)
		requireLineAndHint(t, problems...)
		for _, test := range tests {
			stored := test.StoredAt(phase.Phase)
			if test.Requirement != "R1" || !strings.HasPrefix(path.Join("root", test.Path), "root/") || !strings.HasPrefix(stored, "phases/P1/") || !IsAcceptanceFile(stored) {
				t.Errorf("%v is let through, and would be stored at %s", test, stored)
			}
		}
		if written := []AcceptanceTest{{Requirement: "R1", Path: file}, {Requirement: "R1", Path: "last_test.go"}}; written[0].IsInProject() {
			tests, problems = phase.ParseAcceptance(AcceptanceText(phase.Phase, written, "The tester wrote "+text))
			equal(t, "the tests", written, tests)
			equal(t, "the problems", nil, problems)
		}
	})
}
