package main

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"kelix/adapters/agent"
	"kelix/adapters/checkout"
	"kelix/adapters/git"
	"kelix/adapters/local"
	"kelix/adapters/machine"
	"kelix/adapters/proc"
	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/loop/site"
)

// markingShell gives each command a variable that names its step.
type markingShell struct{ site.Shell }

func (s markingShell) Run(ctx context.Context, command site.Command) (site.Exit, error) {
	command.Env = append(command.Env, "STEP="+string(command.Step))
	return s.Shell.Run(ctx, command)
}

func TestOneShellRunsAllOfTheProjectsCode(t *testing.T) {
	s, note := newScratch(t), func(who string) string { return "echo " + who + `=$STEP >> "$OUT/steps"` }
	s.write(".kelix/kelix.toml", defaultConfig+"setup = ['"+note("setup")+"']\n[review]\nlevel = 'L2'\n")
	s.write("check.sh", note("check"))
	s.write("../reviewer", note("reviewer")+`; report '{"verdict": "accept"}'`)
	s.start("work; " + note("executor"))
	must(t, os.WriteFile(s.dir+"/.git/hooks/pre-commit", []byte(note("hook")), 0o777))
	for _, entry := range append(s.env, "XDG_STATE_HOME=", "XDG_CONFIG_HOME=") {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	location, err := git.Locate(s.dir)
	must(t, err)
	supervisor := proc.NewSupervisor(s.out + "/processes")
	repo := git.Open(location, supervisor.Uninterruptible())
	p, err := project.Open(project.Parts{
		Repo: repo, Checkout: checkout.Checkout{Root: location.Root, Scratch: location.LocalDir()}, Store: storeAt(location),
		Agent: agent.Agent{Shell: supervisor}, Shell: supervisor, Machine: machine.Machine{Repo: repo},
		Site: func(_ context.Context, _ string, worker int) site.Site {
			return local.New(git.Open(location, supervisor.Uninterruptible()), markingShell{supervisor}, worker)
		},
	}, project.Target{})
	must(t, err)
	summary, err := loop.Run(t.Context(), p, loop.Options{}, func(event.Event) {})
	must(t, err)
	got := slices.Compact(slices.Sorted(strings.FieldsSeq(s.read("../steps"))))
	if want := []string{"check=check", "executor=agent", "hook=commit", "reviewer=agent", "setup=setup"}; len(summary.Landed) != 1 || !slices.Equal(got, want) {
		t.Errorf("%d tasks landed, and the commands saw %v; want %v", len(summary.Landed), got, want)
	}
}
