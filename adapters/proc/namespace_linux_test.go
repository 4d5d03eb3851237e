package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"kelix/adapters/internal/firstprocess"
	"kelix/loop/site"
)

func init() { longestIdle = time.Hour } // so that no test depends on the machine's speed

// namespaceRun has namespaces whose own folders are /dev and own, and in which work can be written.
type namespaceRun struct {
	*Supervisor
	t         *testing.T
	work, own string
	launcher  []string
	end       func()
}

func startNamespaceRun(t *testing.T) namespaceRun {
	t.Parallel()
	r := namespaceRun{Supervisor: NewSupervisor(filepath.Join(t.TempDir(), "record")), t: t, work: t.TempDir(), own: t.TempDir()}
	r.launcher = []string{
		"bwrap", "--as-pid-1", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", r.own,
		"--bind", r.work, r.work, "--bind", r.work, r.own + "/to/mount",
	}
	if out, err := exec.Command("bwrap", append(r.launcher[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("bubblewrap does not work here: %v\n%s", err, out)
	}
	self, _ := os.Executable()
	r.launcher = slices.Concat(r.launcher, []string{self}, firstprocess.Arguments("/dev", r.own, r.work))
	var err error
	if _, r.end, err = r.Recover(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.end)
	return r
}

func (r namespaceRun) try(command site.Command) (string, site.Exit, error) {
	var printed strings.Builder
	command.Dir, command.Output, command.Timeout = r.work, &printed, time.Minute
	command.Env = append(command.Env, "OWN="+r.own)
	exit, err := r.RunInNamespace(context.Background(), command, r.launcher, []string{r.work})
	return printed.String(), exit, err
}

func (r namespaceRun) script(text string) string {
	r.t.Helper()
	printed, exit, err := r.try(site.Command{Args: []string{"/bin/sh", "-ec", text}})
	if err != nil || !exit.OK() {
		r.t.Fatalf("%s %s, %v:\n%s", text, exit, err, printed)
	}
	return printed
}

// idle returns the namespace that the next command would get, if there is one.
func (r namespaceRun) idle() *namespace {
	for _, n := range r.namespaces.open {
		if n.claim() {
			n.expiry.Reset(longestIdle)
			return n
		}
	}
	return nil
}

func TestANamespaceIsKeptIfItCanBeMadeAsNew(t *testing.T) {
	r := startNamespaceRun(t)
	const isAsNew = `[ "$(ls -A "$OWN")$(ls -A "$OWN/to")$(ls -A /dev/shm)" = tomount ]; [ -w "$OWN" ]; [ -e /dev/stdin ]; [ -e "$OWN/to/mount/kept" ]
		[ $(wc -l < /proc/sysvipc/shm) = 1 ]; [ -z "$(grep -lx sleep /proc/*/comm)" ]`
	r.script("echo > kept")
	for script, isKept := range map[string]bool{
		`mkdir -p "$OWN/a/b" "$OWN/to/c" /dev/shm/d; ln -s "$PWD" "$OWN/a/link"`: true,
		"kill -TERM 1; kill -SEGV 1; kill -KILL 1":                               true,
		"! cat /proc/1/environ && ! readlink /proc/1/fd/0":                       true,

		`mv "$OWN/to" "$OWN/moved"; mkdir -p "$OWN/to/mount"`: false,
		`mkdir -p "$OWN/a/b"; chmod 0 "$OWN/a"`:               false,
		`chmod 500 "$OWN"`:                                    false,
		"ln -sf none /dev/stdin":                              false,
		"sleep 300 &":                                         false,
		"ipcmk -M 100 || rm /dev/fd":                          false,
	} {
		before := r.idle()
		r.script(script)
		if after := r.idle(); before == nil || (after == before) != isKept {
			t.Errorf("%s ran in the namespace %p, and left %p", script, before, after)
		}
		r.script(isAsNew)
	}
}

func TestAFolderOfTheMachinesIsNeverCleared(t *testing.T) {
	r := startNamespaceRun(t)
	r.script(`echo > new; echo > "$OWN/new"`)
	r.script(`[ -e new ]; [ ! -e "$OWN/new" ]`)
}

func TestANamespaceIsNotKeptForAFolderThatWasReplaced(t *testing.T) {
	r := startNamespaceRun(t)
	r.script("true")
	if err := errors.Join(os.Remove(r.work), os.Mkdir(r.work, 0o777), os.WriteFile(r.work+"/new", nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	r.script("cat new")
}

func TestAnIdleNamespaceExpires(t *testing.T) {
	r := startNamespaceRun(t)
	r.script("true")
	n := r.idle()
	n.expiry.Reset(0)
	<-n.exited
	if r.script("true"); r.idle() == n {
		t.Error("it was used again")
	}
}

func TestTheEndOfARunLeavesNoNamespace(t *testing.T) {
	r := startNamespaceRun(t)
	r.script(`echo > "$OWN/f"`)
	n := r.idle()
	r.end()
	r.script("true") // outside a run, none is kept
	if !n.hasExited() || !r.namespaces.open[0].hasExited() {
		t.Error("a namespace is left")
	}
}

func TestTheEndOfAJobLeavesOtherNamespacesAlone(t *testing.T) {
	r := startNamespaceRun(t)
	var jobs sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		jobs.Go(func() {
			const script = `trap 'echo asked' TERM; mkfifo "$OWN/never"; exec 3<> "$OWN/never"; echo > $0; while :; do read line <&3; done`
			printed, exit, err := r.try(site.Command{Args: []string{"/bin/sh", "-c", script, name + ".began"}, Poll: func() bool {
				began, _ := filepath.Glob(r.work + "/*.began")
				return len(began) == 2
			}})
			if printed != "asked\n" || exit.Signal != "SIGKILL" || err != nil {
				t.Errorf("%s printed %q and %s, %v", name, printed, exit, err)
			}
		})
	}
	jobs.Wait()
}

func TestACommandReachesItsNamespaceWhole(t *testing.T) {
	r := startNamespaceRun(t)
	long := strings.Repeat("é \n'", 20_000)
	args := []string{"/bin/sh", "-c", `printf '<%s>' "$@"; cat; grep -zc '^odd-name.=x$' /proc/$$/environ; ls -l /proc/$$/fd >&2`, "sh", "", long, long, long, long}
	if err := os.WriteFile(r.work+"/in", []byte("in"), 0o666); err != nil {
		t.Fatal(err)
	}
	var errs strings.Builder
	printed, _, err := r.try(site.Command{Args: args, Env: []string{"odd-name.=x"}, Stdin: r.work + "/in", Errors: &errs})
	if want := "<>" + strings.Repeat("<"+long+">", 4) + "in1\n"; err != nil || printed != want || !strings.Contains(errs.String(), "2 -> pipe") || strings.Contains(errs.String(), "socket") {
		t.Errorf("it printed %d bytes for %d, and %q; %v", len(printed), len(want), errs.String(), err)
	}
}

func TestACommandFailsToStartInANamespaceAsOutside(t *testing.T) {
	r := startNamespaceRun(t)
	r.script("echo '#!/nowhere' > lost; echo text > plain; chmod +x lost plain")
	for want, args := range map[syscall.Errno][]string{syscall.ENOENT: {r.work + "/lost"}, syscall.ENOEXEC: {r.work + "/plain"}, syscall.EINVAL: {"/bin/sh", "-c", "true\x00"}} {
		if _, _, err := r.try(site.Command{Args: args}); !errors.Is(err, want) {
			t.Errorf("%q gives %v, want %v", args, err, want)
		}
	}
	r.launcher = append([]string{"bwrap", "--bind", "/nowhere", "/nowhere"}, r.launcher[1:]...)
	if _, _, err := r.try(site.Command{Args: []string{"/bin/true"}}); err == nil || !strings.Contains(err.Error(), "the sandbox did not start: bwrap: ") {
		t.Errorf("a launcher that fails gives %v", err)
	}
}
