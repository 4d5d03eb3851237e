package main

import (
	"os"
	"testing"
)

func TestSandboxEndsProcessesAsWithout(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{agent: `. "$OUT/shared/agent"`, agentTable: "inactivity_timeout_seconds = 2", sandboxTable: "[loop]\nmax_iterations = 1"})
		const child = `setsid sh -c 'trap "echo asked > \"\$0.end\"; exit" TERM; echo > "$0"; sleep 600 & wait' "$OUT/shared/child" &
			until [ -e "$OUT/shared/child" ]; do sleep 0.01; done; `
		for _, step := range []struct{ agent, want string }{
			{"sleep 600", "with no output (inactivity_timeout_seconds)"}, {"kill -SEGV 0", "was ended by the signal SIGSEGV"}, {"work", "T1"},
		} {
			s.run(0, "rm", "-f", "../shared/child", "../shared/child.end")
			s.write("../shared/agent", child+step.agent)
			printed, _ := s.command("kelix", "loop").CombinedOutput() // the text tells how it went
			requireText(t, string(printed), step.want)
			s.requireFile("../shared/child.end", "asked\n")
			if left := s.processes(); len(left) > 0 {
				t.Fatalf("processes are left: %v", left)
			}
		}
		s.requireFile("T1.txt", "T1\n")
		s.run(0, "kelix", "config", "set", "verify.commands", `["exit 137"]`)
		requireText(t, s.run(2, "kelix", "doctor"), "exited with status 137")
	})
}

func TestSandboxOfAKilledRunIsEndedByTheNext(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{agent: `[ -e "$OUT/shared/began" ] || { echo > "$OUT/shared/began"; sleep 600; }; work`})
		killed := s.command("kelix", "loop")
		must(t, killed.Start())
		eventually(func() bool { _, err := os.Stat(s.out + "/shared/began"); return err == nil })
		must(t, killed.Process.Kill())
		_ = killed.Wait() // it reports the kill
		requireText(t, s.run(0, "kelix", "loop"), "leftover processes")
		if left := s.processes(); len(left) > 0 {
			t.Errorf("processes are left: %v", left)
		}
	})
}

func TestSandboxOutlastsTheFileOfKelix(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{agent: `rm "$OUT/shared/kelix" && work`})
		s.run(0, "sh", "-c", `cp "$OUT/bin/kelix" "$OUT/shared/kelix" && "$OUT/shared/kelix" loop`)
		s.requireFile("T1.txt", "T1\n")
	})
}

func TestSandboxGivesEachCommandAnEmptyTemporaryFolder(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		const leave = `[ ! -e "$TMPDIR/left" ] && echo > "$TMPDIR/left"`
		c.start(t, confined{tasks: 3, agent: leave + " && work", verifyTable: "setup = ['true', '" + leave + "', 'true']", check: leave + " || exit 1"}).landsAll()
	})
}

func TestSandboxWithholdsFilesThatKelixWasStartedWith(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{agent: "(echo stray >&7); work", check: "never 'echo stray >&7'"})
		s.run(0, "sh", "-c", `kelix loop 7> "$OUT/log"`)
		s.requireFile("T1.txt", "T1\n")
		s.requireFile("../log", "")
	})
}
