package proc

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func pidsNamed(program string) (pids []int) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without a table there is nobody to wait for
	for i := range infos {
		if unix.ByteSliceToString(infos[i].Proc.P_comm[:]) == program {
			pids = append(pids, int(infos[i].Proc.P_pid))
		}
	}
	return pids
}

// worksIn asks lsof, as the kernel does not tell without cgo.
func worksIn(pid int, dir string) bool {
	out, _ := Capture(Tool{Args: []string{"/usr/sbin/lsof", "-a", "-p", strconv.Itoa(pid), "-d", "cwd", "-Fn"}, Dir: "/"}) // no answer reads as no
	_, path, _ := strings.Cut(out.Stdout, "\nn")
	return isSameFolder(strings.TrimSuffix(path, "\n"), dir)
}

// argumentsOf reads their number, the program's path, some padding, and then the arguments.
func argumentsOf(pid int) []string {
	const countSize = 4
	data := environmentOf(pid)
	if len(data) < countSize {
		return nil
	}
	_, rest, _ := strings.Cut(data[countSize:], "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return args[:min(len(args), int(binary.NativeEndian.Uint32([]byte(data[:countSize]))))]
}

func ageOf(p process) time.Duration { return time.Since(time.Unix(0, int64(p.Start))) }
