package proc

import (
	"os"
	"os/exec"
)

// Detach starts a program that outlives kelix, with its output in a file. The
// channel gets its exit status, if kelix is still there by then.
func Detach(args []string, dir string, output *os.File) (pid int, exited <-chan int, err error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, environment(toolEnvironment(args[0]), dir, nil), output, output
	wait, err := start(cmd)
	if err != nil {
		return 0, nil, err
	}
	status := make(chan int, 1)
	go func() {
		_ = wait() // the outcome is in ProcessState
		status <- cmd.ProcessState.ExitCode()
	}()
	return cmd.Process.Pid, status, nil
}
