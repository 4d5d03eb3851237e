package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kelix/internal/forge"
	"kelix/internal/forge/standin"
)

// newHostedScratch returns a project whose origin is on a stand-in.
func newHostedScratch(t *testing.T, kind, config string) (scratch, *standin.Forge) {
	s := newScratch(t)
	f, err := standin.Start(kind, s.out+"/shop.git")
	must(t, err)
	t.Cleanup(f.Stop)
	s.write(".kelix/kelix.toml", config)
	s.start(`env > "$OUT/env.agent"; echo "$*" >> "$OUT/env.agent"; echo "I know $(cat "$OUT/token")"; work`)
	s.write("../token", standin.Token)
	s.run(0, "git", "remote", "add", "origin", f.GitURL(standin.Repo))
	s.run(0, "git", "push", "-q", "origin", "main")
	return s, f
}

func TestForgeTokenReachesOnlyKelixAndGit(t *testing.T) {
	t.Parallel()
	s, f := newHostedScratch(t, "gitea", `[agent]
command = 'sh $OUT/recorder $COPY'
[verify]
setup = ['env > $OUT/env.setup']
commands = ['env > $OUT/env.check']
[forge]
kind = 'gitea'
label = 'kelix'
`)
	requireText(t, s.run(2, "kelix", "doctor"), "there is no token", "KELIX_FORGE_TOKEN or GITEA_TOKEN")

	// Git's credential helpers need the usual variable.
	s.write("../bin/git-remote-spy", "#!/bin/sh\nenv > $OUT/git\n")
	must(t, os.Chmod(s.out+"/bin/git-remote-spy", 0o755))
	s.write("../secrets", "KELIX_FORGE_TOKEN="+standin.Token+"\n")
	must(t, os.Chmod(s.out+"/secrets", 0o600))
	plain := s.env
	s.env = append(s.env, "GITEA_TOKEN="+standin.Token, "COPY=https://bot:"+standin.Token+"@example.com", "GH_TOKEN=another-token-for-agents")
	requireText(t, s.run(0, "kelix", "doctor"), "token from GITEA_TOKEN", "can push to own/shop", "open requests", "label kelix: 0")
	s.run(0, "kelix", "loop", "--env-file", s.out+"/secrets")
	for _, name := range []string{"agent", "setup", "check"} {
		if env := s.read("../env." + name); strings.Contains(env, standin.Token) || !strings.Contains(env, "GH_TOKEN=another") {
			t.Errorf("the %s got:\n%s", name, env)
		}
	}
	requireText(t, s.run(0, "kelix", "log", "T1"), "I know [redacted]")
	s.run(0, "git", "config", "remote.origin.vcs", "spy")
	s.env = append(s.env, "KELIX_FORGE_TOKEN="+standin.Token)
	_ = s.command("kelix", "loop").Run() // the spy fetches nothing
	if env := s.read("../git"); !strings.Contains(env, "GITEA_TOKEN="+standin.Token) || strings.Contains(env, "KELIX_FORGE_TOKEN") {
		t.Errorf("git got:\n%s", env)
	}
	s.run(0, "git", "config", "--unset", "remote.origin.vcs")

	s.env = slices.Concat(plain, []string{"KELIX_FORGE_TOKEN=" + standin.Token})
	requireText(t, s.run(2, "kelix", "doctor", "--cron"), "cron will not have $KELIX_FORGE_TOKEN")
	s.write("../secrets", fmt.Sprintf("KELIX_FORGE_TOKEN=%s\nOUT=%s\n", standin.Token, s.out))
	requireText(t, s.run(0, "kelix", "doctor", "--cron", "--env-file", s.out+"/secrets"), "token from KELIX_FORGE_TOKEN")

	s.run(0, "kelix", "add", "another task")
	connect(t, s).use("start", arguments{})
	if !eventually(func() bool { requests, _ := f.Requests(); return len(requests) >= 2 && !s.status().Running }) {
		t.Error("the detached run opened no request")
	}
}

func TestPullRequestOnEachForge(t *testing.T) {
	t.Parallel()
	for kind, flag := range map[string]string{"gitea": "gitea", "github": "gh", "gitlab": "glab"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s, f := newHostedScratch(t, kind, defaultConfig)
			s.run(0, "kelix", "loop", "--branch", "work")
			if kind == "gitea" {
				s.env = append(s.env, "GITEA_TOKEN="+standin.Token)
			} else {
				s.write("../bin/"+flag, "#!/bin/sh\necho "+map[string]string{"glab": "password="}[flag]+standin.Token+"\n")
				must(t, os.Chmod(filepath.Join(s.out, "bin", flag), 0o755))
			}
			ours, err := f.Fork(standin.Bot, t.TempDir())
			must(t, err)
			s.run(0, "git", "push", "-q", "origin", "work")
			theirs, err := f.OpenRequest(standin.Mate, standin.Repo, forge.Request{Branch: "work", Base: "main", Title: "theirs"})
			must(t, err)
			s.run(0, "git", "remote", "set-url", "origin", f.GitURL(ours))

			create := []string{"kelix", "pr", "--branch", "work", "--create", "--forge", flag, "--repo", standin.Repo}
			requireText(t, s.run(0, create...), "opened "+f.URL)
			must(t, f.Edit(theirs+1, "old", "mine\n<!-- kelix:begin -->\nstale\n<!-- kelix:end -->\n"))
			must(t, f.SetDraft(theirs+1, true))
			requireText(t, s.run(0, create...), "updated "+f.URL)
			requests, err := f.Requests()
			must(t, err)
			if len(requests) != 2 || requests[0].Title != "theirs" || requests[1].Title == "old" || !requests[1].IsDraft || strings.Contains(requests[1].Body, "stale") {
				t.Fatalf("got %+v", requests)
			}
			requireText(t, requests[1].Body, "mine\n", "T1: write file 1")
			f.SetOutage(standin.Limited)
			s.run(75, create...)
		})
	}
}
