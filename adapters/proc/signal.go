package proc

import (
	"os"
	"syscall"
)

// caughtOurSignal reports a process that a signal for kelix may have ended.
// From its fork until it has a session of its own, a child is still in kelix's
// process group, so Ctrl-C can end it before its program has started.
func caughtOurSignal(state *os.ProcessState) bool {
	signal := signalOf(state)
	return signal == syscall.SIGINT || signal == syscall.SIGTERM || signal == syscall.SIGHUP
}

// signalOf returns the signal that ended a process, or -1.
func signalOf(state *os.ProcessState) syscall.Signal {
	if state == nil {
		return -1
	}
	status, _ := state.Sys().(syscall.WaitStatus) // on Unix there is no other kind
	return status.Signal()
}
