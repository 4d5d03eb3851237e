// Package detached starts a command of this program that goes on after its starter has ended.
package detached

import (
	"os"
	"path/filepath"
	"time"

	"kelix/adapters/proc"
	"kelix/adapters/store"
	"kelix/loop/prompt"
)

// Run is how a start turned out.
type Run struct {
	Running  bool   `json:"running"`
	PID      int    `json:"pid,omitempty" jsonschema:"absent if another run was at work already"`
	ExitCode *int   `json:"exit_code,omitempty" jsonschema:"if the run has ended already"`
	Output   string `json:"output,omitempty" jsonschema:"likewise"`
	Log      string `json:"log,omitempty" jsonschema:"the file that takes its output"`
}

// Start runs this program with the arguments. It stays for a moment, to tell of
// a run that is refused at once.
func Start(root string, local store.Store, args []string) (run Run, err error) {
	const moment, longestOutput = time.Second, 2000
	self, err := os.Executable()
	if err == nil {
		err = os.MkdirAll(local.Dir, 0o777)
	}
	if err != nil {
		return run, err
	}
	run.Log = filepath.Join(local.Dir, "detached.log")
	log, err := os.OpenFile(run.Log, os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return run, err
	}
	defer log.Close()
	pid, exited, err := proc.Detach(append([]string{self}, args...), root, log)
	if err != nil {
		return run, err
	}
	select {
	case code := <-exited:
		output, err := os.ReadFile(run.Log)
		run.PID, run.ExitCode, run.Output = pid, &code, prompt.Excerpt(string(output), longestOutput)
		return run, err
	case <-time.After(moment):
		run.PID, run.Running = pid, true
		return run, nil
	}
}

// Seldom runs this program with the arguments and no output, unless it has in the
// last few minutes. Nothing depends on that, so it has no error.
func Seldom(root string, local store.Store, args []string) {
	const pause = 5 * time.Minute
	stamp := filepath.Join(local.Dir, "seldom")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < pause {
		return
	}
	self, err := os.Executable()
	if err != nil || os.MkdirAll(local.Dir, 0o777) != nil || os.WriteFile(stamp, []byte("\n"), 0o666) != nil {
		return
	}
	if nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		defer nowhere.Close()
		_, _, _ = proc.Detach(append([]string{self}, args...), root, nowhere)
	}
}
