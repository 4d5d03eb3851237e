package proc

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

func processes() []process {
	entries, _ := os.ReadDir("/proc") // whatever could be listed is of use
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := inspect(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
}

func inspect(pid int) (process, bool) {
	// The fields of proc_pid_stat(5), counted from the one after the name.
	const state, parent, session, threads, startTime = 0, 1, 3, 17, 19
	fields := statFields(pid)
	if len(fields) <= startTime {
		return process{}, false
	}
	p := process{identity: identity{PID: pid}, zombie: fields[state] == "Z" && fields[threads] == "1"}
	var errs [3]error
	p.parent, errs[0] = strconv.Atoi(fields[parent])
	p.session, errs[1] = strconv.Atoi(fields[session])
	p.Start, errs[2] = strconv.ParseUint(fields[startTime], 10, 64)
	return p, errors.Join(errs[:]...) == nil
}

// environmentOf waits for a process that is in the middle of an exec, when it
// shows no environment.
func environmentOf(pid int) string {
	const patience, size, environmentStart, environmentEnd = 500 * time.Millisecond, 20, 47, 48
	for began := time.Now(); ; time.Sleep(100 * time.Microsecond) {
		data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
		if err != nil || len(data) > 0 || time.Since(began) > patience {
			return string(data)
		}
		// The kernel's own threads and zombies have no memory, and some programs are given none.
		fields := statFields(pid)
		if len(fields) <= environmentEnd || fields[size] == "0" || fields[environmentStart] != "0" && fields[environmentStart] == fields[environmentEnd] && hasExecFinished(fields) {
			return ""
		}
	}
}

// hasExecFinished reports whether an exec has got as far as the program's code.
func hasExecFinished(stat []string) bool {
	const codeStart = 23
	return stat[codeStart] != "0"
}

// bootID tells start times of one boot from those of another.
var bootID = sync.OnceValue(func() string {
	data, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // some sandboxes have none
	return cmp.Or(strings.TrimSpace(string(data)), "-")
})

// setSubreaper says whether this process becomes the parent of its descendants' orphans.
func setSubreaper(on bool) (ok bool) {
	var value uintptr
	if on {
		value = 1
	}
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, value, 0, 0, 0) == nil
}

// children lists this process's own, if the kernel keeps such lists.
func children() (pids []int, ok bool) {
	if _, err := peekChild(); errors.Is(err, unix.ECHILD) {
		return nil, true
	}
	threads, err := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		list, ok := readUntilStable("/proc/self/task/" + thread.Name() + "/children")
		if !ok {
			return nil, false
		}
		for field := range strings.FieldsSeq(list) {
			pid, _ := strconv.Atoi(field) // the kernel writes numbers
			pids = append(pids, pid)
		}
	}
	return pids, err == nil
}

// readUntilStable reads until two readings agree: a list of children skips one when
// an earlier one is collected meanwhile.
func readUntilStable(path string) (text string, ok bool) {
	const tries = 4
	for range tries {
		data, err := os.ReadFile(path)
		if err != nil || string(data) == text {
			return text, err == nil
		}
		text = string(data)
	}
	return "", false
}

func hasZombie() bool {
	info, err := peekChild()
	return err == nil && info.Signo != 0
}

func peekChild() (info unix.Siginfo, err error) {
	err = unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return info, err
}

// cpuTimes includes the children that each process has waited for.
func cpuTimes(members []process) map[identity]time.Duration {
	const firstTime, lastTime, clockTick = 11, 14, 10 * time.Millisecond
	times := map[identity]time.Duration{}
	for _, p := range members {
		if fields := statFields(p.PID); len(fields) > lastTime {
			for _, field := range fields[firstTime : lastTime+1] {
				ticks, _ := strconv.Atoi(field) // the kernel writes numbers
				times[p.identity] += time.Duration(ticks) * clockTick
			}
		}
	}
	return times
}

func statFields(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // one that is gone has no fields
	stat := string(data)
	return strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
}
