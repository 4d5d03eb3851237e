package proc

import (
	"os"
	"slices"
	"time"
)

// Other is a process that kelix did not start, and so only ever waits for.
type Other struct {
	PID  int
	Args []string
	Age  time.Duration
}

// Others lists the processes of a program that work in a folder, as far as the
// system shows them. It leaves out this process's ancestors, which are waiting for it.
func Others(program, dir string) (found []Other) {
	for _, pid := range pidsNamed(program) {
		if p, ok := inspect(pid); ok && !p.zombie && worksIn(pid, dir) && !slices.Contains(ancestors(), pid) {
			found = append(found, Other{PID: pid, Args: argumentsOf(pid), Age: ageOf(p)})
		}
	}
	return found
}

func ancestors() (pids []int) {
	for p, ok := inspect(os.Getppid()); ok && p.PID > 0 && !slices.Contains(pids, p.PID); p, ok = inspect(p.parent) {
		pids = append(pids, p.PID)
	}
	return pids
}

func isSameFolder(a, b string) bool {
	one, oneErr := os.Stat(a)
	other, otherErr := os.Stat(b)
	return oneErr == nil && otherErr == nil && os.SameFile(one, other)
}
