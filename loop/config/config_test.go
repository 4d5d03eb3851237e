package config

import (
	"fmt"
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
		"[roles.critic]\nmodel = 'x'": {"kelix.toml:2: unknown key [roles.critic] model", ""},
		"[budget]\nper_day_usd = -1":  {"kelix.toml:2: [budget] per_day_usd has a value that cannot be used", ""},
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

func TestRolesAndProfiles(t *testing.T) {
	c := Parse("kelix.toml", `profile = "cheap"
[agent]
adapter = "claude"
model = "opus"
args = "--verbose"
[roles.reviewer]
adapter = "codex"
timeout_seconds = 60
[roles.planner]
command = "plan.sh"
[profiles.cheap]
model = "haiku"
[profiles.cheap.roles.debugger]
model = "sonnet"
[profiles.slow.executor]
timeout_seconds = 7200`)
	for _, each := range []struct {
		profile string
		role    Role
		want    string
	}{
		{"", Executor, "claude haiku [--verbose] 30m0s"},
		{"", "debugger", "claude sonnet [--verbose] 30m0s"},
		{"", "reviewer", "codex [] 1m0s"},
		{"", "planner", "claude haiku plan.sh [--verbose] 30m0s"},
		{"slow", Executor, "claude opus [--verbose] 2h0m0s"},
	} {
		chosen := c.WithProfile(each.profile)
		a := chosen.For(each.role)
		if got := fmt.Sprint(a.Identity(), " ", a.Args, " ", a.Timeout); got != each.want || len(chosen.Problems) > 0 {
			t.Errorf("%+v: got %s, %v", each, got, chosen.Problems)
		}
	}
	if problems := c.WithProfile("chep").Problems; len(problems) != 1 || problems[0].Hint != `did you mean "cheap"?` {
		t.Errorf("an unknown profile gave %#v", problems)
	}
	if shown := Parse("shown", c.String()); len(shown.Problems) > 0 || shown.For("reviewer").Timeout != time.Minute {
		t.Errorf("what is shown does not read back: %v\n%s", shown.Problems, c)
	}
}

func TestSet(t *testing.T) {
	// Each holds the text before, the key, the value, and the text after or "".
	for _, c := range [][4]string{
		{"# Mine.\r\n[agent]\r\nmodel  = 'a#b'   # why\r\n", "agent.model", "big", "# Mine.\r\n[agent]\r\nmodel  = \"big\"   # why\r\n"},
		{"[agent] # who\n\n# Limits.\n[loop]", "agent.model", "4.5", "[agent] # who\nmodel = \"4.5\"\n\n# Limits.\n[loop]"},
		{"[loop]\nmax_iterations = 0", "loop.max_iterations", "5", "[loop]\nmax_iterations = 5"},
		{"[loop]", "budget.per_day_usd", "20", "[loop]\n\n[budget]\nper_day_usd = 20\n"},
		{"[verify]\ncommands = [\n  'a = #', # one\n] # all\n", "verify.commands", "make test", "[verify]\n# one\ncommands = [\"make test\"] # all\n"},
		{"\ufeff[profiles.cheap]\n", "profile", "cheap", "\ufeffprofile = \"cheap\"\n[profiles.cheap]\n"},
		{"agent.adapter = 'codex'\n", "agent.fallback", `["claude"]`, "agent.adapter = 'codex'\nagent.fallback = [\"claude\"]\n"},
		{"", "roles.reviewer.model", "x\n[git]", "\n[roles.reviewer]\nmodel = \"x\\n[git]\"\n"},
		{"", "loop.max_iterations", "many", ""},
		{"", "agent.modle", "x", ""},
		{"", "profile", "missing", ""},
		{"", "verify.commands", "[make]", ""},
		{"", "git.copy", `["../outside"]`, ""},
		{"[oops", "agent.model", "x", ""},
	} {
		if got, problem := Parse("kelix.toml", c[0]).Set(c[1], c[2]); got != c[3] {
			t.Errorf("%q: got %q (%v)", c, got, problem)
		}
	}
}
