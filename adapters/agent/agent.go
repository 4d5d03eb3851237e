// Package agent runs a coding agent by the agent contract: a prompt on stdin
// and in a file, some variables, and an optional result.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"kelix/loop"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/prompt"
	"kelix/planning"
)

// RoleVariable is set for an agent and all that it starts.
const RoleVariable = "KELIX_ROLE"

var contractVariables = []string{RoleVariable, "KELIX_TASK", "KELIX_PHASE", "KELIX_ATTEMPT", "KELIX_PROMPT_FILE", "KELIX_RESULT"}

const promptFile = planning.Folder + "/prompt.md"

// Agent runs whichever agent the config names.
type Agent struct{ Shell loop.Shell }

// Lint returns what is wrong with the [agent] table, if anything.
func (Agent) Lint(c config.Config) *planning.Problem {
	_, err := commandOf(c.Agent)
	if bad, ok := errors.AsType[*settingError](err); ok {
		problem := c.Problem(bad.key, bad.cause, bad.hint)
		return &problem
	}
	return nil
}

// Find returns a fault if the agent's program is not installed.
func (Agent) Find(c config.Config) error {
	command, err := commandOf(c.Agent)
	if err != nil {
		return err
	}
	program := command.args[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return nil // it is looked for in the worktree
	}
	if _, err := exec.LookPath(program); err != nil {
		return notFound(program)
	}
	return nil
}

// Programs returns the names that the agent's command looks up on PATH.
func (Agent) Programs(c config.Config) []string {
	if command, err := commandOf(c.Agent); err == nil && !strings.Contains(command.args[0], "/") {
		return command.args[:1]
	}
	return nil
}

func notFound(program string) error {
	return fault.New(fault.Setup, fmt.Sprintf("the agent %s is not on PATH, or cannot be run", program),
		fmt.Sprintf("install it, or add its folder to the PATH that kelix runs with (now %s)", os.Getenv("PATH")))
}

// Run runs one fresh agent process to its end.
func (a Agent) Run(ctx context.Context, job loop.Job) (loop.Result, error) {
	command, err := commandOf(job.Config)
	if err != nil {
		return loop.Result{}, err
	}
	promptPath, resultPath := filepath.Join(job.Dir, promptFile), filepath.Join(job.Dir, prompt.ResultFile)
	if err := errors.Join(os.RemoveAll(resultPath), os.WriteFile(promptPath, []byte(job.Prompt), 0o666)); err != nil {
		return loop.Result{}, err
	}
	for i, value := range []string{string(job.Role), job.Task, job.Phase, strconv.Itoa(job.Attempt), promptPath, resultPath} {
		command.env = append(command.env, contractVariables[i]+"="+value)
	}
	var last lastLines
	exit, err := a.Shell.Run(ctx, loop.Command{
		Args: command.expand(job.Prompt, promptPath), Dir: job.Dir, Stdin: promptPath,
		Output: io.MultiWriter(&last, job.Output), Timeout: job.Config.Timeout, Silence: job.Config.Silence,
		Env: command.env,
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOEXEC) {
		return loop.Result{}, notFound(command.args[0])
	}
	if err != nil {
		return loop.Result{}, err
	}
	result := readResult(resultPath)
	if result.Exit = exit; exit.Code > 0 && exit.Expired == 0 {
		result.Limit = last.usageLimit(job.Prompt)
	}
	return result, nil
}

// readResult takes what it can: a result is optional, so a bad one is none.
func readResult(path string) loop.Result {
	const largest = 1 << 20
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return loop.Result{}
	}
	defer file.Close()
	var written struct{ Status, Summary, Question string }
	_ = json.NewDecoder(io.LimitReader(file, largest)).Decode(&written) // a field of the wrong type leaves the others
	return loop.Result{Status: strings.ToLower(strings.TrimSpace(written.Status)), Summary: written.Summary, Question: written.Question}
}
