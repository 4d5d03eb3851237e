// Package job runs a kelix command that outlives the chat bridge. A job is a
// folder, from which any later bridge learns how it is going and how it ended.
package job

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"kelix/adapters/proc"
	"kelix/loop/prompt"
)

// Job is the path of a job's folder.
type Job string

const (
	specFile   = "order.json"
	outputFile = "stdout"
	exitFile   = "exit.json"
)

type jobSpec struct {
	Args []string `json:"args"`
	Dir  string   `json:"dir"`
}

type exitRecord struct {
	Code   int    `json:"code"`
	Stderr string `json:"stderr"`
}

func (j Job) path(name string) string { return filepath.Join(string(j), name) }

// Start has the keeper, a command line that calls Keep, run the arguments in a
// folder.
func (j Job) Start(keeper, args []string, dir string) error {
	data, err := json.Marshal(jobSpec{args, dir})
	if err == nil {
		err = os.WriteFile(j.path(specFile), data, 0o600)
	}
	if err != nil {
		return err
	}
	output, err := os.OpenFile(j.path(outputFile), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer output.Close()
	// The lock goes with the open file to the keeper and the command, and ends
	// with them. Unlike a process ID, it cannot come to mean another process.
	if err := syscall.Flock(int(output.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	_, _, err = proc.Detach(keeper, dir, output)
	return err
}

// Keep runs the job's command, and records how it ended.
func (j Job) Keep() error {
	const longestStderr = 16 << 10
	var o jobSpec
	if err := read(j.path(specFile), &o); err != nil {
		return err
	}
	if len(o.Args) == 0 {
		return errors.New(j.path(specFile) + " has no command")
	}
	out, err := proc.Capture(proc.Tool{Args: o.Args, Dir: o.Dir, To: os.Stdout})
	if err != nil {
		out.Code, out.Stderr = 1, err.Error()
	}
	data, err := json.Marshal(exitRecord{out.Code, prompt.Excerpt(out.Stderr, longestStderr)})
	if err != nil {
		return err
	}
	return renameio.WriteFile(j.path(exitFile), data, 0o600, renameio.WithTempDir(string(j)))
}

// Running reports whether the command is still at work.
func (j Job) Running() bool {
	output, err := os.Open(j.path(outputFile))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer output.Close()
	return syscall.Flock(int(output.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

// Killed is the code of a job that a signal or a reboot has ended.
const Killed = -1

// Result returns what a job that has ended printed, and its exit status.
func (j Job) Result() proc.Output {
	stdout, _ := os.ReadFile(j.path(outputFile)) // one that never began has none
	var e exitRecord
	if read(j.path(exitFile), &e) != nil {
		e.Code = Killed
	}
	return proc.Output{Stdout: string(stdout), Stderr: e.Stderr, Code: e.Code}
}

func read[T jobSpec | exitRecord](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
