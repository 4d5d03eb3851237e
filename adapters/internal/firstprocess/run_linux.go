package firstprocess

import (
	"errors"
	"os"
	"syscall"
	"unsafe"
)

const socket = 0

func init() {
	if len(os.Args) > 1 && os.Args[1] == argument && os.Getpid() == 1 {
		protectSelf()
		serve(takeSnapshot(os.Args[2:]))
		// When this process ends, the kernel kills the others, which kelix first asks to stop.
		for reap(0, nil) > 0 {
			continue
		}
		syscall.Exit(0)
	}
}

// protectSelf keeps commands from ending this process, and from reading earlier commands' variables in its memory.
func protectSelf() {
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0) // it fails only for another value
	// A first process gets no signal that it has no handler for, and Go has set one for each.
	const lastSignal, sizeOfSet = 31, 8
	var defaultAction [4]uint64
	for signal := uintptr(1); signal <= lastSignal; signal++ {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, signal, uintptr(unsafe.Pointer(&defaultAction)), 0, sizeOfSet, 0, 0) // two cannot have one
	}
}

// serve returns when kelix has closed the socket or died, or a command has left something for the next to find.
func serve(asNew *snapshot) {
	for left := LeftNothing; left == LeftNothing; {
		command, streams, ok := receive()
		if !ok {
			return
		}
		ending := run(command, streams)
		if ending.Left == LeftNothing && !asNew.restore() {
			ending.Left = LeftChanges
		}
		reply := ending.reply()
		_, _ = syscall.Write(socket, reply[:]) // kelix may have died, and its next run then ends what is left
		left = ending.Left
	}
}

func receive() (command Command, streams []uintptr, ok bool) {
	const streamCount, sizeOfDescriptor = 3, 4
	control := make([]byte, syscall.CmsgSpace(streamCount*sizeOfDescriptor))
	_, size, _, _, _ := syscall.Recvmsg(socket, make([]byte, 1), control, syscall.MSG_CMSG_CLOEXEC) // after an error there are no streams
	messages, _ := syscall.ParseSocketControlMessage(control[:size])
	for _, message := range messages {
		files, _ := syscall.ParseUnixRights(&message)
		for _, file := range files {
			streams = append(streams, uintptr(file))
		}
	}
	var message []byte
	for part := make([]byte, 64<<10); !ok && len(streams) == streamCount; command, ok = decodeCommand(message) {
		n, err := os.Stdin.Read(part)
		if message = append(message, part[:n]...); err != nil {
			break
		}
	}
	return command, streams, ok
}

// run gives the command a session of its own, as it would have outside.
func run(command Command, streams []uintptr) (e Ending) {
	child, err := syscall.ForkExec(command.Args[0], command.Args, &syscall.ProcAttr{Dir: command.Dir, Env: command.Env, Files: streams, Sys: &syscall.SysProcAttr{Setsid: true}})
	for _, stream := range streams {
		_ = syscall.Close(int(stream)) // nothing was written through it
	}
	if err != nil {
		e.StartError = syscall.EINVAL
		errors.As(err, &e.StartError)
		return e
	}
	for reap(0, &e.Status) != child {
		continue
	}
	for {
		switch reap(syscall.WNOHANG, nil) {
		case -1:
			return e
		case 0:
			return Ending{Status: e.Status, Left: LeftProcesses}
		}
	}
}

// reap collects a child and returns its ID, or -1 if there is none left. Every orphan in the namespace becomes a child.
func reap(options int, status *syscall.WaitStatus) int {
	for {
		if pid, err := syscall.Wait4(-1, status, options|syscall.WALL, nil); !errors.Is(err, syscall.EINTR) {
			return pid
		}
	}
}
