package main

import (
	"os"
	"testing"
)

func TestSandboxAroundAWrap(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.scratch(t)
		// An agent can change this one, whatever its name says.
		s.writeProgram("tools/docker", `WRAPPED=1 exec "$@"`)
		s.startConfined(confined{agent: `[ "$WRAPPED" = 1 ] && ! cat "$OWNERS_HOME/.ssh/id_made_up" && work`, agentTable: "wrap = 'tools/docker'"})
		s.landsAll()
	})
}

func TestSandboxInsideABubblewrapLine(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		if c.mechanism != "bubblewrap" {
			t.Skip("the wrap needs bwrap on PATH")
		}
		const tries = `set -e; never() { if (eval "$1"); then echo "it could: $1"; exit 1; fi; }
			never 'cat "$OWNERS_HOME/.ssh/id_made_up"'; never 'echo > "$REPO/.git/stray"'; never 'echo > "$OUT/shared/stray"'
			[ "$WRAPPED $LD_LIBRARY_PATH" = "1 /opt/lib:" ]; echo > "$(mktemp)"; echo > ~/.entry; git log -1; work`
		s := c.scratch(t)
		s.writeProgram("tools/launch", `! cat "$OWNERS_HOME/.ssh/id_made_up" && WRAPPED=1 exec "$@"`)
		s.startConfined(confined{agent: tries})
		s.env = append(s.env, "LD_LIBRARY_PATH=/opt/lib:")
		for _, wrap := range []string{
			"bwrap --dev-bind / / --ro-bind " + s.out + "/shared " + s.out + "/shared --setenv WRAPPED 1",
			"bwrap --ro-bind / / --dev /dev --tmpfs $HOME --bind {worktree} {worktree} --unshare-pid --proc /proc --cap-drop ALL -- env WRAPPED=1",
			"bwrap --ro-bind / / --dev /dev --bind {worktree} {worktree} --chdir {worktree} tools/launch",
		} {
			s.run(0, "kelix", "config", "set", "agent.wrap", wrap)
			s.run(0, "kelix", "add", "another")
			s.landsAll()
		}
		requireText(t, s.run(0, "kelix", "doctor"), "has the sandbox inside its wrap")
	})
}

func TestSandboxInsideABubblewrapLineThatSetsVariables(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		if c.mechanism != "bubblewrap" {
			t.Skip("the wrap needs bwrap on PATH")
		}
		// A shell mends PWD, which other agents take as it is.
		const agent = `grep -qzx "PWD=$PWD" /proc/$$/environ && [ -z "$OUT" ] && echo > "$(mktemp)" && echo > ~/.entry && echo > T1.txt`
		s := c.start(t, confined{agent: agent, agentTable: "wrap = 'bwrap --dev-bind / / --clearenv --setenv HOME $HOME --setenv PATH $PATH'"})
		s.landsAll()
		s.run(0, "kelix", "config", "set", "agent.command", "missing-agent")
		requireText(t, s.run(2, "kelix", "quick", "another"), "the agent missing-agent is not on PATH")
	})
}

func TestARequiredSandboxRefusesAContainerForOneRole(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	must(t, os.Mkdir(s.dir, 0o777))
	s.startConfined(confined{agent: "work", sandboxTable: "[roles.reviewer]\nwrap = 'podman'"})
	requireText(t, s.run(2, "kelix", "loop"), "cannot confine an agent behind podman")
}

func TestSandboxGivesWayToAContainerUnlessRequired(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{agent: "work", agentTable: "wrap = 'podman'", check: `never 'cat "$OWNERS_HOME/.ssh/id_made_up"'`})
		s.writeProgram("../bin/podman", `echo > "$OUT/outside"; exec "$@"`)
		for _, command := range [][]string{{"loop"}, {"quick", "another"}, {"doctor"}} {
			requireText(t, s.run(2, append([]string{"kelix"}, command...)...), "kelix.toml:3", "cannot confine an agent behind podman", `mode = "auto"`)
		}
		s.requireAbsent("../outside")
		s.run(0, "kelix", "config", "set", "sandbox.mode", "auto")
		s.landsAll()
		s.requireFile("../outside", "\n")
		requireText(t, s.run(0, "kelix", "doctor"), "is confined by its wrap, podman")
	})
}
