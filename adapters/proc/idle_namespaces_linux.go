package proc

import (
	"slices"
	"sync"
	"time"

	"kelix/adapters/internal/awake"
)

// longestIdle is short, since between commands that are further apart, making a namespace is too small a cost to matter.
var longestIdle = time.Second

// namespaces are a supervisor's. Making one costs more than a quick command does. So during a run,
// a command's namespace is kept for the next with the same launcher, if it can be made as new.
type namespaces struct {
	sync.Mutex
	isInRun bool
	open    []*namespace // all whose launchers may be running
}

// beginRun has namespaces kept until end is called, which waits for them to be gone.
func (all *namespaces) beginRun() (end func()) {
	all.Lock()
	defer all.Unlock()
	all.isInRun = true
	return func() {
		all.Lock()
		defer all.Unlock()
		for _, n := range all.open {
			if n.claim() {
				n.close()
			}
		}
		for _, n := range all.open {
			awake.Wait(n.exited, killWait)
		}
		all.isInRun, all.open = false, nil
	}
}

// claim is true for only one caller, and only if the namespace is idle.
func (n *namespace) claim() bool { return n.expiry != nil && n.expiry.Stop() }

// take returns an idle namespace that is as good as a new one, or else a new one.
func (all *namespaces) take(launcher, paths []string) (*namespace, error) {
	all.Lock()
	defer all.Unlock()
	for _, n := range all.open {
		if slices.Equal(n.cmd.Args, launcher) && n.claim() {
			if !n.hasExited() && n.isUpToDate() {
				return n, nil
			}
			n.close()
		}
	}
	n, err := startNamespace(launcher, paths)
	if err == nil {
		all.open = append(slices.DeleteFunc(all.open, (*namespace).hasExited), n)
	}
	return n, err
}

// release is for a namespace whose command has ended.
func (all *namespaces) release(n *namespace, isAsNew bool) {
	all.Lock()
	isKept := all.isInRun && isAsNew
	if isKept {
		n.expiry = time.AfterFunc(longestIdle, n.close)
	}
	all.Unlock()
	if !isKept {
		n.close()
		awake.Wait(n.exited, killWait)
	}
}
