package proc

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// pidsNamed runs several times for each landing, so it reads no more of a process than its name.
func pidsNamed(program string) (pids []int) {
	table, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer table.Close()
	entries, _ := table.Readdirnames(0) // whatever could be listed is of use
	isKernels := kernelThreads()
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry); err == nil && !isKernels[entry] && nameOf(entry) == program {
			pids = append(pids, pid)
		}
	}
	return pids
}

// kernelThreads are most of the table on many machines. A container shows none.
func kernelThreads() map[string]bool {
	pids := map[string]bool{}
	if nameOf("2") == "kthreadd" {
		children, _ := os.ReadFile("/proc/2/task/2/children") // without the list, each is looked at
		for pid := range strings.FieldsSeq(string(children)) {
			pids[pid] = true
		}
	}
	return pids
}

func nameOf(pid string) string {
	fd, err := unix.Open("/proc/"+pid+"/comm", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	var name [32]byte
	n, _ := unix.Read(fd, name[:]) // one that is gone has none
	_ = unix.Close(fd)             // it was only read
	return strings.TrimSuffix(string(name[:max(0, n)]), "\n")
}

func worksIn(pid int, dir string) bool { return isSameFolder("/proc/"+strconv.Itoa(pid)+"/cwd", dir) }

func argumentsOf(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline") // one that is gone has none
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

func ageOf(p process) time.Duration {
	const clockTick = 10 * time.Millisecond
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // without it, every process seems young
	return max(0, time.Duration(now.Nano())-time.Duration(p.Start)*clockTick)
}
