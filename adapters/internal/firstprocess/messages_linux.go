// Package firstprocess is kelix as the first process of a PID namespace. It takes commands from a socket, one
// at a time, runs each as its child, and reports exactly how it ended.
//
// It imports neither strings nor fmt. Go then initialises it before kelix's libraries, which take several milliseconds.
package firstprocess

import (
	"slices"
	"strconv"
	"syscall"
)

const argument = "--first-process"

// Arguments make kelix the first process, with the socket for its stdin. After each command it clears the
// folders, but only those that are on another device inside than here, and so are not the machine's own.
func Arguments(folders ...string) []string {
	args := []string{argument}
	for _, folder := range folders {
		args = append(args, folder, deviceOf(folder))
	}
	return args
}

// Command is a program to run. Its stdin, stdout and stderr are sent with the first byte of its message.
type Command struct {
	Dir       string
	Args, Env []string
}

// A message has a first byte, and then fields that end in a zero: the numbers of arguments and variables, the folder, and those.
const leadingFields = 3

// Encode fails, as starting the command would, for a text that has a zero in it.
func (c Command) Encode() (message []byte, err error) {
	message = []byte{0}
	for _, field := range slices.Concat([]string{strconv.Itoa(len(c.Args)), strconv.Itoa(len(c.Env)), c.Dir}, c.Args, c.Env) {
		if slices.Contains([]byte(field), 0) {
			return nil, syscall.EINVAL
		}
		message = append(append(message, field...), 0)
	}
	return message, nil
}

// decodeCommand takes what follows the first byte, and is false until that is whole.
func decodeCommand(message []byte) (c Command, isWhole bool) {
	var fields []string
	for end := slices.Index(message, 0); end >= 0; end = slices.Index(message, 0) {
		fields, message = append(fields, string(message[:end])), message[end+1:]
	}
	if len(fields) < leadingFields {
		return c, false
	}
	args, _ := strconv.Atoi(fields[0]) // what is no number gives no command
	rest := fields[leadingFields:]
	if args < 1 || args > len(rest) || fields[1] != strconv.Itoa(len(rest)-args) {
		return c, false
	}
	return Command{Dir: fields[2], Args: rest[:args], Env: rest[args:]}, true
}

// Left says what a command has left in the namespace.
type Left byte

// After anything but LeftNothing, the first process takes no further command, and exits once it is alone.
const (
	LeftNothing Left = iota
	LeftChanges      // that cannot be undone
	LeftProcesses
)

// Ending is how a command ended.
type Ending struct {
	StartError syscall.Errno // 0 if it ran
	Status     syscall.WaitStatus
	Left       Left
}

// Reply is an ending on the socket.
type Reply [4]byte

func (e Ending) reply() Reply {
	return Reply{byte(e.StartError), byte(e.Status >> 8), byte(e.Status), byte(e.Left)}
}

// Ending decodes the reply.
func (r Reply) Ending() Ending {
	return Ending{StartError: syscall.Errno(r[0]), Status: syscall.WaitStatus(r[1])<<8 | syscall.WaitStatus(r[2]), Left: Left(r[3])}
}
