package testrunner

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kelix/internal/testresult"
)

// resultsCase wants a line for each test and each unloaded package, in any order.
type resultsCase struct {
	command string
	request testresult.Request
	want    string
}

func (p sampleProject) expectResults(c resultsCase) {
	p.Helper()
	exit, _ := p.run(c.command, c.request)
	var want, got []string
	for line := range strings.Lines(strings.TrimSpace(c.want)) {
		want = append(want, strings.TrimSpace(line))
	}
	for _, test := range exit.Tests.Tests {
		got = append(got, test.Name+" "+string(test.Outcome)+" "+test.File)
	}
	for _, unloaded := range exit.Tests.Unloaded {
		got = append(got, unloaded.Name+" unloaded")
	}
	if exit.Tests.SelectsNone {
		got = append(got, "selects none")
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		p.Errorf("%s (-want +got):\n%s", c.command, diff)
	}
	expectWellFormed(p.T, *exit.Tests)
}

// expectSameOutput compares a command's status and text with and without kelix, but for what fits a pattern.
func (p sampleProject) expectSameOutput(command, changing string) {
	p.Helper()
	plain := exec.Command("/bin/sh", "-c", command)
	plain.Dir = p.dir
	want, _ := plain.CombinedOutput() // the status is compared below
	exit, got := p.run(command, testresult.Request{})
	pattern := regexp.MustCompile(changing)
	if diff := cmp.Diff(pattern.ReplaceAllString(string(want), ""), pattern.ReplaceAllString(got, "")); diff != "" || exit.Code != plain.ProcessState.ExitCode() {
		p.Errorf("%s %s (-want +got):\n%s", command, exit, diff)
	}
}

func expectWellFormed(t *testing.T, report testresult.Report) {
	t.Helper()
	for _, test := range report.Tests {
		if test.Outcome == "" || !strings.HasSuffix(test.Name, test.Case) || len(test.Output) > 5000 {
			t.Errorf("got %+v", test)
		}
	}
}
