//go:build real

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// realCluster is a project, and the daemons that its workers run under.
type realCluster struct {
	scratch
	t        *testing.T
	unpacked string // Debian's packages
}

// withRealCluster runs a test where its daemons can be reached by nobody else.
func withRealCluster(t *testing.T, test func(realCluster)) {
	unpacked := filepath.Join(os.Getenv("KELIX_REAL"), "cluster")
	if _, err := os.Stat(unpacked); err != nil {
		t.Skip("sshd and Slurm are not unpacked; make test-real does that where there is apt")
	}
	offline(t, func() {
		if os.Getenv(offlineVariable) == "" {
			t.Skip("without a network namespace, the daemons' ports would be open to others")
		}
		c := realCluster{newScratch(t), t, unpacked}
		libraries := filepath.Dir(c.find("usr/lib/*/slurm-wlm"))
		c.env = append(c.env, "LD_LIBRARY_PATH="+libraries+":"+libraries+"/slurm-wlm:"+libraries+"/slurm")
		must(t, os.MkdirAll(c.dir, 0o777))
		test(c)
	})
}

// find returns the path of an unpacked file, whose name may differ by release.
func (c realCluster) find(pattern string) string {
	found, _ := filepath.Glob(filepath.Join(c.unpacked, pattern))
	if len(found) == 0 {
		c.t.Fatalf("the packages have no %s", pattern)
	}
	return found[0]
}

// link puts an unpacked program on the test's PATH.
func (c realCluster) link(name, pattern string) {
	must(c.t, os.Symlink(c.find(pattern), filepath.Join(c.out, "bin", name)))
}

// background starts a process that ends with the test, and whose output a failed test shows.
func (c realCluster) background(cmd *exec.Cmd) error {
	log, err := os.CreateTemp(c.out, "log")
	must(c.t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	c.t.Cleanup(func() {
		_, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() // it may have ended already
		if text, _ := os.ReadFile(log.Name()); c.t.Failed() {
			c.t.Logf("%v:\n%s", cmd.Args, text)
		}
	})
	return nil
}

func (c realCluster) await(what string, condition func() bool) {
	c.t.Helper()
	if !eventually(condition) {
		c.t.Fatalf("waited in vain until %s", what)
	}
}

func (c realCluster) awaitListener(network, address string) {
	c.t.Helper()
	c.await(address+" listens", func() bool {
		connection, err := net.Dial(network, address)
		return err == nil && connection.Close() == nil
	})
}

// hangingAgent hangs in its first run of T3. T4 keeps the other worker busy
// until T3 runs again, which therefore takes a new worker.
const hangingAgent = `echo "$KELIX_TASK ${SLURMD_NODENAME:-${SSH_CONNECTION:+ssh}} $PWD" >> "$OUT/places"
work
case $KELIX_TASK in
T3) if mkdir "$OUT/once"; then echo $PPID $$ > "$OUT/pids"; exec sleep 300; fi; touch "$OUT/again" ;;
T4) until [ -e "$OUT/again" ]; do sleep 0.05; done ;;
esac`

// landPlan kills a worker halfway through a plan, and returns where the agents ran.
func (c realCluster) landPlan(launchers ...string) (places string) {
	const tasks = 6
	c.write(".kelix/backlog.md", backlog(1, tasks))
	c.write(".kelix/kelix.toml", defaultConfig+fmt.Sprintf("[loop]\nworkers = 2\n[workers]\nlauncher = %s\n", encoded(launchers)))
	c.write("check.sh", `test "$HOME" = "$OUT/node"`)
	c.write("large", strings.Repeat(c.run(0, "head", "-c", "1000000", "/dev/urandom"), 2))
	c.write("../pids", "")
	c.start(hangingAgent)
	run := c.command("kelix", "loop")
	must(c.t, c.background(run))
	c.await("T3's agent runs", func() bool { return strings.HasSuffix(c.read("../pids"), "\n") })
	pids := strings.Fields(c.read("../pids"))
	worker, err := strconv.Atoi(pids[0])
	must(c.t, err)
	must(c.t, syscall.Kill(worker, syscall.SIGKILL))
	c.await("the run ends", func() bool { return !alive(strconv.Itoa(run.Process.Pid)) })
	must(c.t, run.Wait())

	for _, task := range c.status().Tasks {
		if task.State != "verified" || task.Attempts != 0 {
			c.t.Errorf("%s is %s after %d failed attempts, want verified after none", task.ID, task.State, task.Attempts)
		}
	}
	if alive(pids[1]) {
		c.t.Error("the killed worker's agent is still running")
	}
	places = c.read("../places")
	if strings.Count(places, c.out+"/node/") != tasks+1 || strings.Count(places, "T3 ") != 2 {
		c.t.Errorf("want each agent once on the node, and T3's twice, but got\n%s", places)
	}
	c.requireClean()
	c.run(0, "git", "fsck", "--strict")
	return places
}
