package proc

import (
	"crypto/rand"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// toolMark is in the environment of tools. A daemon that one of them starts,
// such as a signing agent, is adopted like any orphan but belongs to no job.
var toolMark = "KELIX_TOOL_" + rand.Text() + "=1"

// adoption is one for the whole process, as the kernel's switch is.
var adoption = struct {
	sync.Mutex
	jobs    int  // that have not yet ended all their processes
	works   bool // the system hands over orphans
	running map[identity]bool
}{running: map[identity]bool{}}

// startAsSubreaper starts a process tree's leader. From then until leave is called, its orphans
// become children of this process.
func (f *processTree) startAsSubreaper(start func() (pid int, err error)) (leave func(), err error) {
	// Under the lock, no other job sees an orphan before it sees this leader.
	adoption.Lock()
	defer adoption.Unlock()
	if adoption.jobs == 0 {
		adoption.works = setSubreaper(true)
	}
	pid, err := start()
	if err != nil {
		stopAdoptingIfIdle()
		return nil, err
	}
	f.leader, f.adopts = identify(pid), adoption.works
	adoption.jobs++
	if !f.hasNamespace {
		adoption.running[f.leader] = true
	}
	return func() {
		adoption.Lock()
		defer adoption.Unlock()
		adoption.jobs--
		stopAdoptingIfIdle()
	}, nil
}

func stopAdoptingIfIdle() {
	if adoption.jobs == 0 {
		setSubreaper(false)
	}
}

// stopOwningOrphans gives up the process tree's hold on the orphans that might be its own. It
// comes before the search for them, so that of two jobs that end together, one
// at least finds that nobody else has a hold.
func (f *processTree) stopOwningOrphans() {
	adoption.Lock()
	defer adoption.Unlock()
	delete(adoption.running, f.leader)
}

// ownsOrphan reports whether an orphan that bears no sign of its process tree falls to
// this one, as the last of those that are old enough to have started it.
func (f *processTree) ownsOrphan(orphan process) bool {
	adoption.Lock()
	defer adoption.Unlock()
	for leader := range adoption.running {
		if leader != f.leader && leader.Start <= orphan.Start {
			return false
		}
	}
	return !hasMark(orphan.PID, toolMark)
}

func isOrphan(p process, ownSession int) bool {
	// One that was waited for since the table was read is no longer among the started.
	return p.parent == os.Getpid() && p.session != ownSession && !isStarted(p.PID) && identify(p.PID) == p.identity
}

func isStarted(pid int) bool {
	started.Lock()
	defer started.Unlock()
	return started.pids[pid]
}

// orphans lists the adopted processes, without reading the whole table where
// the system allows.
func orphans() []process {
	var candidates []process
	pids, ok := children()
	if !ok {
		candidates = processes()
	}
	for _, pid := range slices.DeleteFunc(pids, isStarted) {
		if p, ok := inspect(pid); ok {
			candidates = append(candidates, p)
		}
	}
	ownSession, _ := unix.Getsid(0) // cannot fail for the caller
	return slices.DeleteFunc(candidates, func(p process) bool { return !isOrphan(p, ownSession) })
}

// reapOrphans collects the adopted processes that have ended. Until then they
// would seem alive to whoever started them.
func reapOrphans() {
	if !hasZombie() {
		return
	}
	for _, p := range orphans() {
		if p.zombie {
			_, _ = unix.Wait4(p.PID, nil, unix.WNOHANG, nil) // nobody needs its status
		}
	}
}
