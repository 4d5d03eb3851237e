package proc

import (
	"os"
	"syscall"
)

// caughtOurSignal reports a process that a signal for kelix may have ended.
// From its fork until it has a session of its own, a child is still in kelix's
// process group, so Ctrl-C can end it before its program has started.
func caughtOurSignal(status syscall.WaitStatus) bool {
	signal := status.Signal()
	return signal == syscall.SIGINT || signal == syscall.SIGTERM || signal == syscall.SIGHUP
}

// statusOf returns 0 for a process that was not waited for.
func statusOf(state *os.ProcessState) (status syscall.WaitStatus) {
	if state != nil {
		status, _ = state.Sys().(syscall.WaitStatus) // on Unix there is no other kind
	}
	return status
}
