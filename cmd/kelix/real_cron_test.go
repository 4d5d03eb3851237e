//go:build real

package main

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"
	"time"
)

// TestRealCron gives the printed line to busybox crond, in a spool folder of its own.
func TestRealCron(t *testing.T) {
	t.Parallel()
	busybox := filepath.Join(os.Getenv("KELIX_REAL"), "bin", "busybox")
	if _, err := os.Stat(busybox); err != nil || os.Getenv("KELIX_REAL") == "" {
		t.Fatal("$KELIX_REAL/bin/busybox must be the program from Debian's busybox-static")
	}
	if os.Geteuid() != 0 {
		t.Skip("crond sets the groups of each job, which only root may do")
	}
	owner, err := user.Current()
	must(t, err)

	s := newScratch(t)
	s.dir = filepath.Join(s.out, `my 100% repo's #1`)
	s.env = append(s.env, "XDG_STATE_HOME="+s.out+"/state") // crond gives its jobs the user's real HOME
	s.start("work")
	line, err := s.command("kelix", "cron", "--every", "1m").Output()
	must(t, err)
	s.write("../spool/"+owner.Username, string(line))
	s.write("../crond.log", "")

	daemon := exec.Command(busybox, "crond", "-f", "-c", s.out+"/spool", "-L", s.out+"/crond.log")
	// The line has to bring its own PATH and state folder; a line that does not
	// still stays out of the real HOME.
	daemon.Env = []string{
		"OUT=" + s.out, "PATH=/nowhere", "XDG_STATE_HOME=" + s.out + "/daemon",
		"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
	}
	must(t, daemon.Start())
	t.Cleanup(func() {
		must(t, daemon.Process.Kill())
		_ = daemon.Wait() // it reports the kill
	})

	finished := func() bool {
		_, err := os.Stat(filepath.Join(s.dir, "T1.txt"))
		return err == nil && !s.status().Running
	}
	for deadline := time.Now().Add(150 * time.Second); !finished(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("nothing landed from\n%s%s", line, s.read("../crond.log"))
		}
	}
	requireText(t, s.run(0, "git", "log", "main"), "Kelix-Task: T1 ")
	requireText(t, s.run(0, "ls", s.out+"/state"), "kelix")
	s.requireClean()
}
