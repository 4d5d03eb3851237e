package config

import (
	"slices"
	"testing"

	"kelix/planning"
)

func FuzzConfig(f *testing.F) {
	f.Add("\ufeff# a\r\n[agent]\r\ncommand = 'sh a' # b\r\n[verify]\r\ncommands = [\r\n  \"make\", # c\r\n]\r\n")
	f.Add("loop.max_iterations = 2\n[profiles.cheap.roles.reviewer]\nmodel = '''m\n'''\n[git]\nbrunch = 1")
	f.Fuzz(func(t *testing.T, source string) {
		c := Parse("kelix.toml", source)
		for _, problem := range c.Problems {
			if problem.Cause == "" || problem.Hint == "" {
				t.Errorf("%v lacks a cause or a hint", problem)
			}
		}
		edited, problem := c.Set("loop.max_iterations", "7")
		if problem != nil || len(planning.Errors(c.Problems)) > 0 {
			return
		}
		after := Parse("kelix.toml", edited)
		if after.Loop.MaxIterations != 7 || !slices.Equal(after.Verify.Commands, c.Verify.Commands) || len(planning.Errors(after.Problems)) > 0 {
			t.Errorf("setting one key gave %q", edited)
		}
	})
}
