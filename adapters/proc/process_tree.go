package proc

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"kelix/adapters/internal/awake"
)

const (
	termWait = 2 * time.Second
	killWait = 5 * time.Second
)

// identity tells a process from a later one with the same ID.
type identity struct {
	PID   int
	Start uint64
}

type process struct {
	identity
	parent  int
	session int
	zombie  bool
}

func identify(pid int) identity {
	p, _ := inspect(pid) // one that is gone has no start time, and matches nothing
	return identity{pid, p.Start}
}

// processTree is a process and all that descends from it. A descendant can leave
// the process group, clear its environment or lose its parent, so each of
// those is only one of the ways to find it.
type processTree struct {
	mark   string // starts an entry of the members' environment
	leader identity
	adopts bool // the members' orphans become children of this process
	known  map[identity]bool
	// hasNamespace is set if its first process takes the orphans, so that it needs no hold on those of this one.
	hasNamespace bool
}

func (f *processTree) members() []process {
	all := slices.DeleteFunc(processes(), func(p process) bool { return p.PID == os.Getpid() })
	if f.known == nil {
		f.known = map[identity]bool{f.leader: true}
	}
	pids, sessions := map[int]bool{}, map[int]bool{}
	ownSession, _ := unix.Getsid(0) // cannot fail for the caller
	var found []process
	for pass, grew := 0, true; grew; pass++ {
		grew = false
		for _, p := range all {
			if !pids[p.PID] && (pids[p.parent] || sessions[p.session] || pass == 0 && f.contains(p, ownSession)) {
				f.known[p.identity], pids[p.PID], grew = true, true, true
				// The leader began a session, so any that a member is in holds only members.
				sessions[p.session] = p.session != ownSession && p.session > 0
				found = append(found, p)
			}
		}
	}
	return found
}

func (f *processTree) alive() []process {
	return slices.DeleteFunc(f.members(), func(p process) bool { return p.zombie })
}

func (f *processTree) contains(p process, ownSession int) bool {
	switch {
	case f.known[p.identity]:
		return true
	case p.Start < f.leader.Start:
		return false
	case !f.adopts:
		return !p.zombie && hasMark(p.PID, f.mark)
	}
	// Every other member descends from the leader or from an orphan.
	return isOrphan(p, ownSession) && (p.session == f.leader.PID || hasMark(p.PID, f.mark) || f.ownsOrphan(p))
}

func hasMark(pid int, mark string) bool {
	return strings.Contains("\x00"+environmentOf(pid), "\x00"+mark)
}

// end asks the process tree to stop, then kills it, and returns its size.
func (f *processTree) end() int {
	asked := map[identity]bool{}
	clock := awake.Start()
	defer clock.Stop()
	for pause := time.Millisecond; ; pause = min(2*pause, tick) {
		alive := f.alive()
		if len(alive) == 0 {
			alive = f.alive() // one may have forked and ended while the table was read
		}
		if len(alive) == 0 || clock.Elapsed() > termWait+killWait {
			reapOrphans()
			return len(asked)
		}
		for _, p := range alive {
			if clock.Elapsed() > termWait {
				p.signal(syscall.SIGKILL)
			} else if !asked[p.identity] && !f.isLauncher(p) {
				p.signal(syscall.SIGTERM)
			}
			asked[p.identity] = true
		}
		time.Sleep(pause)
	}
}

// isLauncher is true for a namespace's, which exits with its first process. If it were asked to stop,
// that would become an orphan, and every other job that ends meanwhile would end this one's processes too.
func (f *processTree) isLauncher(p process) bool { return f.hasNamespace && p.identity == f.leader }

func (id identity) signal(signal syscall.Signal) {
	// Where the system allows, the handle pins the process that is then checked.
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return
	}
	defer handle.Release()
	if identify(id.PID) == id {
		_ = handle.Signal(signal) // the caller looks again for who is left
	}
}
