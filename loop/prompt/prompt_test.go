package prompt

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"kelix/loop/ledger"
	"kelix/planning"
)

func numbered(format string, lines int) string {
	var out strings.Builder
	for i := range lines {
		fmt.Fprintf(&out, format+"\n", i)
	}
	return out.String()
}

func TestExcerptKeepsFailingLines(t *testing.T) {
	for _, noise := range []string{"debug: connection %d", "--- PASS: TestErrorPath%d", "ERROR: retry %d failed", "test_error_%d PASSED"} {
		for _, failure := range []string{
			"    cart_test.go:9: total is 4\n--- FAIL: TestTotal", "E       assert 4 == 3", "not ok 7 - total", "error[E0425]: no value x",
			"a.c:3:1: error: no semicolon", "  ● cart › total", "TypeError: x is null", "the total is off by a cent",
		} {
			output := numbered(noise, 300) + failure + "\n" + numbered(noise, 500)
			if got := Excerpt(Excerpt(output, 6000), 1000); !strings.Contains(got, failure) {
				t.Errorf("among %q, %q is lost:\n%s", noise, failure, got)
			}
		}
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add(numbered("FAIL é %d", 50), uint8(70))
	f.Add(strings.Repeat("error ", 200), uint8(0))
	f.Add(strings.Repeat("error ", 200), uint8(25))
	f.Fuzz(func(t *testing.T, output string, extra uint8) {
		limit := len(cutMark) + int(extra)
		if got := Excerpt(output, limit); len(got) > limit || !utf8.ValidString(got) {
			t.Errorf("for %d bytes, got %q", limit, got)
		}
	})
}

func TestSmallTaskFitsWithEverything(t *testing.T) {
	long := strings.Repeat("word ", 120)
	text, problem := Render(Executor, "", Input{
		Checks: []string{"go test ./..."}, MustProve: true, TimeLimit: "30 minutes", LandedIn: "0123456789ab",
		State: planning.State{Phase: "P1", CurrentTask: "T2", LastTask: "T1", LastVerifiedCommit: strings.Repeat("a", 40)}.String(),
		Task:  planning.Task{ID: "T2", Title: "add up the cart"}, Lessons: []string{long}, Debugged: &ledger.Diagnosis{Diagnosis: long, Guidance: long},
		RedTip:   &Failure{Reason: "the check `go test ./...` exited with status 1", Output: numbered("line %d", 200)},
		Research: []Document{{".kelix/phases/P1/ASSUMPTIONS.md", long}, {".kelix/research/SUMMARY.md", long}},
		Failure:  &Failure{Reason: "the check `go test ./...` exited 1", Summary: long, Log: ".kelix/last-failure.log", Output: "FAILED TestTotal\n" + numbered("line %d", 600)},
	})
	if problem != nil || len(text) > smallPrompt || !strings.Contains(text, "FAILED TestTotal") {
		t.Errorf("got %v, and %d bytes:\n%s", problem, len(text), text)
	}
}

func TestSmallTaskFitsOnARedTip(t *testing.T) {
	text, problem := Render(Executor, "", Input{
		Checks: []string{"go test ./..."}, MustProve: true, Task: planning.Task{ID: "T2", Title: "add up the cart"},
		RedTip: &Failure{Reason: "the check `go test ./...` exited with status 1", Output: "FAILED TestTotal\n" + numbered("line %d", 250)},
	})
	if problem != nil || len(text) > smallPrompt || !strings.Contains(text, "FAILED TestTotal") {
		t.Errorf("got %v, and %d bytes:\n%s", problem, len(text), text)
	}
}
