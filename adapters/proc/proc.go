// Package proc starts every process that kelix runs, and ends those that an
// agent or a check leaves behind. It ends processes by ID, and only ones that
// descend from a process that kelix started.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"kelix/adapters/internal/awake"
)

// gitLocation holds the variables by which a calling git hook would point
// every git below kelix at the owner's index.
var gitLocation = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_IMPLICIT_WORK_TREE",
}

// outerAgent is how an agent marks the commands that it runs. An agent that inherits such a
// mark may refuse to start, or take the outer one's session for its own.
var outerAgent = []string{
	"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "CODEX_SANDBOX", "CODEX_THREAD_ID",
	"GEMINI_CLI", "OPENCODE", "OPENCODE_PID", "CURSOR_AGENT", "COPILOT_CLI", "AMP_CURRENT_THREAD_ID",
}

func environment(inherited []string, dir string, added []string, unset ...string) []string {
	env := slices.DeleteFunc(inherited, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "OLDPWD" || slices.Contains(gitLocation, name) || slices.Contains(outerAgent, name) || slices.Contains(unset, name)
	})
	// Some agents work in $PWD, wherever they were started.
	return append(append(env, "PWD="+dir), added...)
}

// started holds the processes that some goroutine is waiting for, which tells
// them from the orphans that kelix adopts.
var started = struct {
	sync.Mutex
	pids map[int]bool
}{pids: map[int]bool{}}

// start runs a command in a session of its own: it has no terminal to hang on,
// and a signal to kelix's process group does not cut it short.
func start(cmd *exec.Cmd) (wait func() error, err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	started.Lock()
	defer started.Unlock()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	pid := cmd.Process.Pid
	started.pids[pid] = true
	return func() error {
		err := cmd.Wait()
		started.Lock()
		defer started.Unlock()
		delete(started.pids, pid)
		return err
	}, nil
}

// Tool is a short run of a trusted program, such as git.
type Tool struct {
	Args    []string
	Dir     string
	Env     []string
	Stdin   string
	Timeout time.Duration // 0 for none
	// From and To, if set, are its stdin and stdout, for data too large for memory.
	From, To *os.File
}

// Output is what a tool printed, and its exit status.
type Output struct {
	Stdout, Stderr string
	Code           int
	// Signal names the one that ended the tool, unless that was for its time limit.
	Signal string
}

// Capture runs a tool to its end. An exit status is no error.
func Capture(tool Tool) (Output, error) {
	out, status, err := capture(tool)
	if caughtOurSignal(status) && out.Stdout+out.Stderr == "" && tool.From == nil && tool.To == nil {
		out, status, err = capture(tool)
	}
	// Whoever shows a failure shows stderr, which must then have the reason.
	if out.Signal != "" {
		out.Stderr += fmt.Sprintf("\nended by the signal %s (%s)", out.Signal, status.Signal())
	} else if out.Code > 0 && strings.TrimSpace(out.Stdout+out.Stderr) == "" && tool.To == nil {
		out.Stderr = fmt.Sprintf("exited with status %d and printed nothing", out.Code)
	}
	return out, err
}

func capture(tool Tool) (Output, syscall.WaitStatus, error) {
	ctx := context.Background()
	if tool.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = awake.WithTimeout(ctx, tool.Timeout)
		defer cancel()
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, tool.Args[0], tool.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = tool.Dir, append(environment(toolEnvironment(tool.Args[0]), tool.Dir, tool.Env), toolMark), &stdout, &stderr
	cmd.Env = append(cmd.Env, librariesElsewhere()...)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second // a daemon that it starts may hold its pipes
	if tool.Stdin != "" {
		cmd.Stdin = strings.NewReader(tool.Stdin)
	}
	if tool.From != nil {
		cmd.Stdin = tool.From
	}
	if tool.To != nil {
		cmd.Stdout = tool.To
	}
	wait, err := start(cmd)
	if err != nil {
		return Output{}, 0, err
	}
	err = wait()
	if _, exited := errors.AsType[*exec.ExitError](err); exited || errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	out := Output{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	status := statusOf(cmd.ProcessState)
	if ctx.Err() != nil {
		out.Stderr += "\ntimed out after " + tool.Timeout.String()
	} else {
		out.Signal = unix.SignalName(status.Signal())
	}
	return out, status, err
}

// librariesElsewhere keeps a tool from loading a library that an agent has left in the current
// folder, which a stray colon in the loader's search path stands for.
func librariesElsewhere() []string {
	const name = "LD_LIBRARY_PATH"
	if os.Getenv(name) == "" {
		return nil
	}
	folders := slices.DeleteFunc(strings.Split(os.Getenv(name), ":"), func(folder string) bool { return !strings.HasPrefix(folder, "/") })
	return []string{name + "=" + strings.Join(folders, ":")}
}
