package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kelix": main})
}

// tools are all that tests have on PATH, so that none can reach an agent that
// is installed on the machine.
var tools = strings.Fields(`
	kelix git sh basename cat chmod cp cut date dd dirname env find grep head kill ln ls mkdir mkfifo mktemp mv
	ps rm sed seq setsid sleep sort ssh-keygen tail touch tr uname wc yes`)

// sandbox returns an environment with a HOME and a PATH of its own. $OUT is a
// folder outside the repository.
func sandbox(tb testing.TB, further ...string) (out string, env []string) {
	out, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	for _, dir := range []string{"bin", "home", "tmp"} {
		must(tb, os.Mkdir(filepath.Join(out, dir), 0o777))
	}
	for _, tool := range append(further, tools...) {
		if path, err := exec.LookPath(tool); err == nil {
			must(tb, os.Symlink(path, filepath.Join(out, "bin", tool)))
		}
	}
	return out, []string{
		"OUT=" + out, "HOME=" + out + "/home", "PATH=" + out + "/bin", "TMPDIR=" + out + "/tmp",
		"GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
	}
}

const (
	// workingAgent is an agent that does its task: it writes a file named after it.
	workingAgent = `echo "$KELIX_TASK" > "$KELIX_TASK.txt"`
	// recordingAgent notes each call and its prompt, then plays the test's agent or role.
	recordingAgent = `who=$KELIX_TASK script=agent
[ "$KELIX_ROLE" = executor ] || who=$KELIX_ROLE script=$KELIX_ROLE
echo "$who" >> "$OUT/calls"; cat > "$OUT/prompt.$who"
work() { ` + workingAgent + `; }
report() { printf '%s' "$1" > "$KELIX_RESULT"; }
task() { printf '%s\n' "$@" >> .kelix/backlog.md; }
[ ! -e "$OUT/$script" ] || . "$OUT/$script"`
	defaultConfig = "[agent]\ncommand = 'sh $OUT/recorder'\n[verify]\ncommands = ['sh check.sh']\n"
	defaultCheck  = "test ! -e broken || { echo 'it is broken'; exit 1; }\n"
	initScript    = `git init -q -b main && git config user.name Owner && git config user.email owner@example.com &&
		git add -A && git -c maintenance.auto=false commit -qm start`
)

// writeDefaultFiles gives a project the files that its test does not bring.
func writeDefaultFiles(tb testing.TB, dir, out string) {
	for path, text := range map[string]string{
		dir + "/.kelix/kelix.toml": defaultConfig, dir + "/.kelix/backlog.md": backlog(1, 1), dir + "/check.sh": defaultCheck,
		out + "/recorder": recordingAgent, out + "/agent": "work", out + "/calls": "",
	} {
		if _, err := os.Stat(path); err != nil {
			writeFile(tb, path, text)
		}
	}
}

func backlog(from, to int) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&text, "- [ ] T%d: write file %d\n", i, i)
	}
	return text.String()
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func writeFile(tb testing.TB, path, text string) {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(path), 0o777))
	must(tb, os.WriteFile(path, []byte(text), 0o666))
}

// eventually waits for a condition, and reports whether it came.
func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func alive(pid string) bool {
	if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil {
		return !strings.Contains(string(stat), ") Z ")
	}
	number, err := strconv.Atoi(pid)
	return err == nil && syscall.Kill(number, 0) == nil
}
