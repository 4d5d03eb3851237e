package config

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestValues(t *testing.T) {
	c := Parse("kelix.toml", "\ufeffagent.inactivity_timeout_seconds = 0\r\n[verify]\r\ncommands = ['make']\r\ntimeout_seconds = 5\r\n[git]\r\nisolation = 'branch'")
	want := Verify{Commands: []string{"make"}, Timeout: 5 * time.Second}
	if diff := cmp.Diff(want, c.Verify); diff != "" || len(c.Problems) > 0 {
		t.Error(diff, c.Problems)
	}
	if c.Agent.Silence != 0 || c.Agent.Timeout != 30*time.Minute || c.Git.Branch != "kelix/work" {
		t.Errorf("got %+v and %+v", c.Agent, c.Git)
	}
}

func TestProblems(t *testing.T) {
	for source, want := range map[string][2]string{
		"[verify]\n\ncomands = []":    {"kelix.toml:3: unknown key [verify] comands", `did you mean "[verify] commands"?`},
		"[verfy]\ncommands = []":      {"kelix.toml:2: unknown key [verfy] commands", `did you mean "[verify] commands"?`},
		"max_iterations = 3":          {"kelix.toml:1: unknown key max_iterations", "did you mean [loop] max_iterations?"},
		"[loop]\nmax_iterations = 0":  {"kelix.toml:2: [loop] max_iterations has a value that cannot be used", "it must be a whole number, 1 or more"},
		"[verify]\ncommands = 'make'": {"kelix.toml:2: [verify] commands has a value that cannot be used", ""},
		"[git]\ncopy = ['../secret']": {"kelix.toml:2: [git] copy has a value that cannot be used", ""},
		"[verify]\nprotect = ['[']":   {"kelix.toml:2: [verify] protect has a value that cannot be used", ""},
		"[git]\nbase = main":          {`kelix.toml:2: expected value but found "main" instead`, ""},
		"[memory]\nenabled = true\n[git]\nbranch_prefix = 'x'": {
			"kelix.toml:4: warning: these keys of the Python tool Kelix have no meaning here: git.branch_prefix, memory.enabled", "",
		},
	} {
		problems := Parse("kelix.toml", source).Problems
		if len(problems) != 1 || problems[0].String() != want[0] || want[1] != "" && problems[0].Hint != want[1] {
			t.Errorf("%q: got %#v, want %q", source, problems, want)
		}
	}
}
