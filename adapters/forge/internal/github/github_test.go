package github

import (
	"fmt"
	"net/url"
	"testing"

	"kelix/adapters/forge/internal/address"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

func TestRoots(t *testing.T) {
	for host, want := range map[string]string{
		"github.com":         "https://api.github.com https://api.github.com",
		"acme.ghe.com":       "https://api.acme.ghe.com https://api.acme.ghe.com",
		"github.example.com": "https://github.example.com/api/v3 https://github.example.com/api",
	} {
		if c := New(address.Address{Server: &url.URL{Scheme: "https", Host: host}}, rest.Client{}); c.api.Root+" "+c.graph.Root != want {
			t.Errorf("%s: %s and %s", host, c.api.Root, c.graph.Root)
		}
	}
}

func TestWorkflowIsNotGreenBetweenItsJobs(t *testing.T) {
	for conclusion, want := range map[string]string{"": "CI pending, build passed, ", "startup_failure": "CI failed, build passed, ", "success": "build passed, "} {
		got := ""
		for _, job := range jobsOf([]checkRun{{Name: "build", Conclusion: "success"}}, []workflowRun{{Name: "CI", Conclusion: conclusion}}) {
			got += fmt.Sprint(job.Name, " ", job.State, ", ")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", conclusion, got, want)
		}
	}
}

func TestJobThatMayFailCountsNeitherWay(t *testing.T) {
	if jobs := jobsOf([]checkRun{{Conclusion: "failure"}}, []workflowRun{{Conclusion: "success"}}); len(jobs) != 1 || jobs[0].State != forge.Skipped {
		t.Errorf("got %+v", jobs)
	}
}
