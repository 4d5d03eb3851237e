package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"kelix/adapters/internal/firstprocess"
	"kelix/loop/site"
)

// RunInNamespace is Run for a command that is alone in a PID namespace. The launcher makes that,
// mounts the paths in it, and starts kelix as its first process.
func (s *Supervisor) RunInNamespace(ctx context.Context, command site.Command, launcher, paths []string) (site.Exit, error) {
	var n *namespace
	wasEnded := false
	j := &job{command: command, processTree: processTree{hasNamespace: true}}
	j.starter = func(cmd *exec.Cmd) (leader int, wait func() ending, err error) {
		if n, err = s.namespaces.take(launcher, paths); err != nil {
			return 0, nil, err
		}
		if err := n.send(cmd); err != nil {
			return 0, nil, &fs.PathError{Op: "fork/exec", Path: cmd.Path, Err: err}
		}
		return n.cmd.Process.Pid, func() ending { return n.wait(cmd.Path) }, nil
	}
	j.beforeEnding = func() {
		wasEnded = true
		_ = n.socket.CloseWrite() // the first process, which ignores being asked to stop, then exits once it is alone
	}
	exit, err := s.run(ctx, j)
	if n != nil {
		s.namespaces.release(n, err == nil && !wasEnded && n.isAsNew)
	}
	return exit, err
}

// namespace is a launcher that has been started, with a socket to the first process behind it.
type namespace struct {
	cmd     *exec.Cmd
	socket  *net.UnixConn
	printed bytes.Buffer // by the launcher
	exited  chan struct{}
	// mounted has a descriptor of each path from before the mounting, or -1. While that is open, no new file can have its inode.
	mounted map[string]int
	isAsNew bool        // its last command has left nothing in it
	expiry  *time.Timer // runs while it is idle
}

func startNamespace(launcher, paths []string) (*namespace, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "socket"), os.NewFile(uintptr(pair[1]), "socket")
	defer ours.Close()
	defer theirs.Close()
	socket, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	n := &namespace{cmd: exec.Command(launcher[0], launcher[1:]...), exited: make(chan struct{}), mounted: map[string]int{}}
	n.socket, _ = socket.(*net.UnixConn) // it is of that kind
	for _, path := range paths {
		n.mounted[path], _ = unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0) // one that is missing is not mounted
	}
	// It starts in the root, since the loader may take libraries from the current folder.
	n.cmd.Dir, n.cmd.Stdin, n.cmd.Stderr = "/", theirs, &n.printed
	n.cmd.Env = append(librariesElsewhere(), "PATH="+os.Getenv("PATH"), "HOME="+os.Getenv("HOME"), "GOMAXPROCS=1")
	wait, err := start(n.cmd)
	if err != nil {
		n.close()
		return nil, err
	}
	go func() {
		defer close(n.exited)
		_ = wait() // the outcome is in ProcessState
	}()
	return n, nil
}

// close has the first process exit, as it also does when kelix dies.
func (n *namespace) close() {
	_ = n.socket.Close() // whatever the error, the descriptor is gone
	for _, file := range n.mounted {
		_ = unix.Close(file) // nothing was written through it
	}
}

func (n *namespace) hasExited() bool { return isClosed(n.exited) }

// isUpToDate reports whether each path still leads to what was mounted.
func (n *namespace) isUpToDate() bool {
	for path, file := range n.mounted {
		var was, is unix.Stat_t
		_, _ = unix.Fstat(file, &was), unix.Stat(path, &is) // what is missing has no inode
		if was.Dev != is.Dev || was.Ino != is.Ino {
			return false
		}
	}
	return true
}

// send does not wait for the first process, which may be yet to start. The command's streams are files.
func (n *namespace) send(cmd *exec.Cmd) error {
	message, err := firstprocess.Command{Dir: cmd.Dir, Args: cmd.Args, Env: cmd.Environ()}.Encode()
	if err != nil {
		return err
	}
	stdin, hasStdin := cmd.Stdin.(*os.File)
	if !hasStdin {
		if stdin, err = os.Open(os.DevNull); err != nil {
			return err
		}
		defer stdin.Close()
	}
	stdout, _ := cmd.Stdout.(*os.File)
	stderr, _ := cmd.Stderr.(*os.File)
	sent, _, err := n.socket.WriteMsgUnix(message, unix.UnixRights(int(stdin.Fd()), int(stdout.Fd()), int(stderr.Fd())), nil)
	switch {
	case errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET): // the launcher has failed, and wait says why
		return nil
	case err == nil && sent < len(message):
		go func() { _, _ = n.socket.Write(message[sent:]) }() // likewise
	}
	return err
}

func (n *namespace) wait(program string) ending {
	var reply firstprocess.Reply
	_, err := io.ReadFull(n.socket, reply[:])
	e := reply.Ending()
	switch n.isAsNew = err == nil && e.Left == firstprocess.LeftNothing; {
	case err != nil: // the namespace could not be made, or was killed with all in it
		<-n.exited
		if text := strings.TrimSpace(n.printed.String()); text != "" || statusOf(n.cmd.ProcessState) == 0 {
			return ending{err: errors.New("the sandbox did not start: " + text)}
		}
		return ending{status: statusOf(n.cmd.ProcessState)}
	case e.StartError != 0:
		return ending{err: &fs.PathError{Op: "fork/exec", Path: program, Err: e.StartError}, isAlone: true}
	}
	return ending{status: e.Status, isAlone: e.Left != firstprocess.LeftProcesses}
}
