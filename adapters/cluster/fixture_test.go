package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"kelix/adapters/git"
	"kelix/adapters/proc"
	"kelix/loop/config"
	"kelix/loop/secret"
	"kelix/loop/site"
)

const nodeSecret = "the-value-of-a-key-on-the-node"

// TestMain makes the test binary the worker too.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "worker" {
		os.Exit(m.Run())
	}
	if err := Serve(context.Background(), os.Stdin, os.Stdout, secret.From(os.Environ())); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// fixture is an owner's repository, and a node with a HOME of its own.
type fixture struct {
	t         *testing.T
	out, repo string
	silence   time.Duration
}

func newFixture(t *testing.T, initFlags string) *fixture {
	out, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	r := &fixture{t: t, out: out, repo: out + "/shop"}
	for _, dir := range []string{"bin", "home", "node", "shop"} {
		must(t, os.Mkdir(filepath.Join(out, dir), 0o777))
	}
	for _, tool := range strings.Fields("git sh cat env sleep tee seq mkdir ln head yes") {
		path, err := exec.LookPath(tool)
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(out, "bin", tool)))
	}
	self, err := os.Executable()
	must(t, err)
	must(t, os.Symlink(self, out+"/bin/kelix"))
	for name, value := range map[string]string{
		"OUT": out, "HOME": out + "/home", "PATH": out + "/bin", "XDG_STATE_HOME": "", "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1", "GORACE": "atexit_sleep_ms=0",
	} {
		t.Setenv(name, value)
	}
	r.sh("git init -q -b main " + initFlags + `; git config user.name Owner; git config user.email owner@example.com
		echo '.env' > .gitignore; git add -A; git commit -qm first; echo one > a.txt; git add -A; git commit -qm second; git tag -am v1 v1`)
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func requireLost(t *testing.T, err error) *site.LostError {
	t.Helper()
	lost, ok := errors.AsType[*site.LostError](err)
	if !ok {
		t.Fatalf("got %v, want a loss", err)
	}
	return lost
}

// sh runs a script in the owner's checkout.
func (f *fixture) sh(script string) string {
	f.t.Helper()
	out, err := proc.Capture(proc.Tool{Args: []string{"sh", "-ec", script}, Dir: f.repo})
	if err != nil || out.Code != 0 {
		f.t.Fatalf("%s: %v\n%s", script, err, out.Stderr)
	}
	return strings.TrimSpace(out.Stdout)
}

const onNode = `env -i OUT="$OUT" HOME="$OUT/node" PATH="$PATH" GIT_CONFIG_NOSYSTEM=1 GORACE="$GORACE" NODE_KEY=` + nodeSecret

func (f *fixture) open(ctx context.Context, launcher string, worker int) site.Site {
	location, err := git.Locate(f.repo)
	must(f.t, err)
	s := Open(ctx, Options{Launcher: launcher, Worker: worker, Location: location, Supervisor: proc.NewSupervisor(""), silence: f.silence})
	f.t.Cleanup(s.Close)
	return s
}

func (f *fixture) tip() site.WorktreeState {
	return site.WorktreeState{Branch: "main", Head: f.sh("git rev-parse HEAD"), Tree: f.sh("git rev-parse HEAD^{tree}")}
}

// ready returns a site with the agent's worktree at the tip.
func (f *fixture) ready(launcher string) (site.Site, site.Worktree) {
	f.t.Helper()
	s := f.open(f.t.Context(), launcher, 1)
	w := s.Worktree("agent")
	must(f.t, w.Prepare(f.tip(), nil))
	must(f.t, w.PutPlan(nil))
	return s, w
}

func command(w site.Worktree, script string) site.Command {
	return site.Command{Args: []string{"sh", "-ec", script}, Dir: w.Dir(), Timeout: time.Minute}
}

// run runs a script in a worktree.
func (f *fixture) run(s site.Site, w site.Worktree, script string) string {
	f.t.Helper()
	var out strings.Builder
	c := command(w, script)
	c.Output = &out
	if exit, err := s.Run(f.t.Context(), c); err != nil || !exit.OK() {
		f.t.Fatalf("%s: %v, %v\n%s", script, exit, err, &out)
	}
	return strings.TrimSpace(out.String())
}

func (f *fixture) job(w site.Worktree, script string) site.Job {
	must(f.t, os.WriteFile(f.out+"/agent", []byte(script), 0o666))
	return site.Job{Config: config.Agent{Adapter: "cmd", Command: "sh " + f.out + "/agent", Timeout: time.Minute}, Role: config.Executor, Task: "T1", Dir: w.Dir()}
}

// pid returns the process ID in a file, or 0 until it is there.
func (f *fixture) pid(name string) int {
	data, _ := os.ReadFile(filepath.Join(f.out, name))
	pid, _ := strconv.Atoi(strings.TrimSpace(string(data)))
	return pid
}

func alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
