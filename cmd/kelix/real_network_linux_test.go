//go:build real

package main

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const offlineVariable = "KELIX_REAL_OFFLINE"

// offline runs the body of a test where only loopback can be reached: the test
// runs again, alone, in a network namespace of its own.
func offline(t *testing.T, body func()) {
	if os.Getenv(offlineVariable) != "" {
		enableLoopback(t)
		// The sandbox of codex refuses to start with a capability, and each thread has its own.
		runtime.LockOSThread()
		must(t, unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
		body()
		return
	}
	self, err := os.Executable()
	must(t, err)
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	var out strings.Builder
	again := exec.Command(self, "-test.run", only, "-test.v")
	again.Env = append(os.Environ(), offlineVariable+"=1")
	again.Stdout, again.Stderr, again.SysProcAttr = &out, &out, newNetwork()
	if err := again.Start(); err != nil {
		t.Logf("running without a network namespace: %v", err)
		body()
		return
	}
	if err := again.Wait(); err != nil || !strings.Contains(out.String(), "--- PASS: "+t.Name()+" ") {
		t.Fatalf("in the network namespace: %v\n%s", err, &out)
	}
	t.Logf("in the network namespace:\n%s", &out)
}

func newNetwork() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		// Others need a user namespace for it. They keep their ID there, since
		// codex names a private folder in /tmp after it.
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	return attr
}

// enableLoopback brings up the one interface that the namespace is to have.
func enableLoopback(t *testing.T) {
	interfaces, err := net.Interfaces()
	must(t, err)
	for _, found := range interfaces {
		if found.Flags&net.FlagUp != 0 {
			t.Fatalf("%s is up already, so this is not a new network namespace", found.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	request, err := unix.NewIfreq("lo")
	must(t, err)
	request.SetUint16(unix.IFF_UP)
	must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
	must(t, unix.Close(socket))
}
