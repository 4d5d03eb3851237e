package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// hideLandlock has the kernel say that it has none, to all that the calling goroutine starts. Its thread ends with it.
func hideLandlock(t *testing.T) {
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the number of the call
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		t.Skip("this kernel filters no calls:", errno)
	}
}

func TestSandboxOnAMachineThatHasNone(t *testing.T) {
	t.Parallel()
	s := confinement{mechanism: "Landlock"}.start(t, confined{agent: `echo > "$OUT/called"; work`, tasks: 2})
	hideLandlock(t)
	const lack = "this machine has no sandbox (bubblewrap is not on PATH; Landlock needs Linux 5.19"
	requireText(t, s.run(2, "kelix", "loop"), lack, "install bubblewrap")
	requireText(t, s.run(2, "kelix", "doctor"), lack)
	s.requireAbsent("../called")
	s.run(0, "kelix", "config", "set", "sandbox.mode", "auto")
	requireText(t, s.run(0, "kelix", "doctor"), "! sandbox    "+lack)
	if printed := s.run(0, "kelix", "loop"); strings.Count(printed, lack) != 1 {
		t.Errorf("want one warning:\n%s", printed)
	}
	s.requireFile("T2.txt", "T2\n")
}

func TestSandboxInsideABubblewrapLineWithoutLandlock(t *testing.T) {
	t.Parallel()
	s := confinement{mechanism: "bubblewrap"}.start(t, confined{agent: `! cat "$OWNERS_HOME/.ssh/id_made_up" && work`, agentTable: "wrap = 'bwrap --dev-bind / /'"})
	hideLandlock(t)
	s.skipUnless("bwrap", "--dev-bind", "/", "/", "bwrap", "--ro-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "/bin/sh", "-c", ":")
	s.landsAll()
}

func TestSandboxThatCannotEnforceASetting(t *testing.T) {
	t.Parallel()
	s := confinement{mechanism: "Landlock"}.start(t, confined{agent: "work", check: `never 'cat "$OWNERS_HOME/.ssh/id_made_up"'`, sandboxTable: "network = 'none'", tasks: 2})
	must(t, os.RemoveAll(filepath.Join(s.out, "bin", "unshare")))
	s.writeProgram("../bin/bwrap", "echo 'bwrap: no permission' >&2; exit 1")
	const lack = "this machine cannot cut checks off from the network (bubblewrap does not work: bwrap: no permission; Landlock does not work"
	requireText(t, s.run(2, "kelix", "loop"), lack, `network = "open"`)
	requireText(t, s.run(2, "kelix", "doctor"), lack)
	s.run(0, "kelix", "config", "set", "sandbox.mode", "auto")
	requireText(t, s.run(0, "kelix", "doctor"), "! sandbox    "+lack, "checks have the network")
	if printed := s.run(0, "kelix", "loop"); strings.Count(printed, lack) != 1 {
		t.Errorf("want one warning:\n%s", printed)
	}
}
