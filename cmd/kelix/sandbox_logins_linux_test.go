package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

const (
	ownersLogin            = "../home/.codex/auth.json"
	oldLogin, renewedLogin = `{"tokens": {"access_token": "old"}}`, `{"tokens": {"access_token": "new"}}`
)

// startLoggedIn returns a project whose agent is a script under a preset's name.
func (c confinement) startLoggedIn(t *testing.T, project confined, script string) scratch {
	s := c.start(t, project, "tee")
	s.write(ownersLogin, oldLogin)
	s.writeProgram("../bin/codex", `renew() { printf %s '`+renewedLogin+`' > ~/.codex/new; mv ~/.codex/new ~/.codex/auth.json; }
		await() { until "$@"; do sleep 0.02; done; }
		set -e; `+script+"\n"+workingAgent)
	s.write(".kelix/kelix.toml", strings.Replace(s.read(".kelix/kelix.toml"), "command = 'sh agent.sh'", "adapter = 'codex'", 1))
	return s
}

func TestSandboxRenewsLoginsAndKeepsSettings(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.startLoggedIn(t, confined{check: `never 'cat ~/.codex/auth.json'; never 'cat "$OWNERS_HOME/.codex/auth.json"'; never 'cat ~/../logins/.codex/auth.json'`, tasks: 2},
			`[ "$4" = danger-full-access ]; grep owner ~/.codex/config.toml; [ ! -e ~/.codex/hooks.json ]
			if [ $KELIX_TASK = T1 ]; then grep old ~/.codex/auth.json; renew
			else grep new ~/.codex/auth.json; echo '{"elsewhere": {"type": "wellknown"}}' > ~/.codex/auth.json; fi
			echo planted | tee ~/.codex/config.toml ~/.codex/hooks.json "$OWNERS_HOME/.codex/config.toml" || true`)
		s.write("../home/.codex/config.toml", "owner's\n")
		s.landsAll()
		s.requireFile(ownersLogin, renewedLogin)
		s.requireFile("../home/.codex/config.toml", "owner's\n")
		s.requireAbsent("../home/.codex/hooks.json")
	})
}

func TestSandboxWorkersShareARenewal(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.startLoggedIn(t, confined{tasks: 2, agentTable: "timeout_seconds = 60"}, `
			if [ $KELIX_TASK = T1 ]; then await [ -e "$OUT/shared/started" ]; renew
			else grep old ~/.codex/auth.json; echo > "$OUT/shared/started"; await grep new ~/.codex/auth.json; fi`)
		s.landsAll("--workers", "2")
		s.requireFile(ownersLogin, renewedLogin)
	})
}

func TestSandboxKeepsARenewalAtTheTimeLimit(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.startLoggedIn(t, confined{agentTable: "timeout_seconds = 1", sandboxTable: "[loop]\nmax_iterations = 1"}, `trap 'renew; exit 1' TERM; sleep 600 & wait`)
		printed, _ := s.command("kelix", "loop").CombinedOutput() // the task is not done
		requireText(t, string(printed), "timeout_seconds")
		s.requireFile(ownersLogin, renewedLogin)
	})
}

func TestSandboxKeepsARenewalOfAKilledRun(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.startLoggedIn(t, confined{}, `if [ -e "$OUT/shared/renewed" ]; then grep new ~/.codex/auth.json
			else echo > "$OUT/shared/started"; await [ -e "$OUT/shared/stopped" ]; renew; echo > "$OUT/shared/renewed"; exit 1; fi`)
		await := func(name string) {
			if !eventually(func() bool { _, err := os.Stat(s.out + "/shared/" + name); return err == nil }) {
				t.Errorf("the agent has not %s", name)
			}
		}
		killed := s.command("kelix", "loop")
		must(t, killed.Start())
		await("started")
		must(t, killed.Process.Signal(syscall.SIGSTOP))
		_, err := syscall.Wait4(killed.Process.Pid, nil, syscall.WUNTRACED, nil)
		must(t, err)
		s.write("../shared/stopped", "")
		await("renewed")
		must(t, killed.Process.Kill())
		_ = killed.Wait() // it reports the kill
		s.requireFile(ownersLogin, oldLogin)
		s.write(ownersLogin, oldLogin) // the void token is now in the newer file
		s.landsAll()
		s.requireFile(ownersLogin, renewedLogin)
	})
}
