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
	var name [32]byte
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry)
		if err != nil {
			continue
		}
		if fd, err := unix.Open("/proc/"+entry+"/comm", unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
			if n, _ := unix.Read(fd, name[:]); n > 0 && string(name[:n-1]) == program {
				pids = append(pids, pid)
			}
			_ = unix.Close(fd) // it was only read
		}
	}
	return pids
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
