// Package agent runs a coding agent by the agent contract: a prompt on stdin
// and in a file, some variables, and an optional result.
package agent

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"kelix/loop/event"
	"kelix/loop/prompt"
	"kelix/loop/site"
	"kelix/planning"
)

// RoleVariable is set for an agent and all that it starts.
const RoleVariable = "KELIX_ROLE"

var agentVariables = []string{RoleVariable, "KELIX_TASK", "KELIX_PHASE", "KELIX_ATTEMPT", "KELIX_PROMPT_FILE", "KELIX_RESULT", "KELIX_MODEL", site.WorkerVariable}

const promptFile = planning.Folder + "/prompt.md"

// Agent runs whichever agent the config names.
type Agent struct{ Shell site.Shell }

// Run runs one fresh agent process to its end.
func (a Agent) Run(ctx context.Context, job site.Job) (site.Result, error) {
	command, err := commandOf(job.Config)
	if err != nil {
		return site.Result{}, err
	}
	promptPath, resultPath := filepath.Join(job.Dir, promptFile), filepath.Join(job.Dir, prompt.ResultFile)
	if err := errors.Join(os.RemoveAll(resultPath), os.WriteFile(promptPath, []byte(job.Prompt), 0o666)); err != nil {
		return site.Result{}, err
	}
	for i, value := range []string{string(job.Role), job.Task, job.Phase, strconv.Itoa(job.Attempt), promptPath, resultPath, job.Config.Model, strconv.Itoa(job.Worker)} {
		command.env = append(command.env, agentVariables[i]+"="+value)
	}
	p, _ := presetOf(job.Config.Adapter) // commandOf knows it
	if p.budgetFlag != "" && job.MaxUSD > 0 && !command.hasLowerCap(p.budgetFlag, job.MaxUSD) {
		command.add(p.budgetFlag, strconv.FormatFloat(math.Ceil(job.MaxUSD*1e4)/1e4, 'f', -1, 64))
	}
	if p.skipsIgnored {
		restore, err := unignorePlan(job.Dir)
		if err != nil {
			return site.Result{}, err
		}
		defer restore()
	}
	shell := confine(a.Shell, job.Config, &command)
	l := &outputWatcher{job: job}
	if p.streams(job.Config) {
		l.loginPrompt = p.loginPrompt
	}
	stdout, stderr := l.lines(nil), l.lines(p.stderr)
	if p.stdout != nil {
		stdout.read = p.stdout()
	}
	run := site.Command{
		Step: event.Agent, Args: command.expand(placeholders{job.Prompt, promptPath, job.Config.Model, job.Dir, job.Objects}), Dir: job.Dir, Env: command.env,
		Output: stdout, Timeout: job.Config.Timeout, Silence: job.Config.Silence, Poll: l.poll,
	}
	if p.stdout != nil {
		run.Errors = stderr // mixed in, it would tear the stream's lines
	}
	if p.name == customAdapter || !command.hasPromptPlaceholder() {
		run.Stdin = promptPath
	}
	exit, err := shell.Run(ctx, run)
	stdout.flush()
	stderr.flush()
	last, _, _ := l.takeProgress()
	job.Progress(last)
	if missing, ok := errors.AsType[*exec.Error](err); ok && job.Config.HasBubblewrap() {
		err = notFound(missing.Name) // the sandbox also looks for the program behind bwrap
	} else if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOEXEC) {
		err = notFound(command.programs()[0])
	}
	leftovers, _ := fs.Glob(os.DirFS(job.Dir), p.leftoverGlob) // the pattern is valid
	for _, name := range leftovers {
		os.RemoveAll(filepath.Join(job.Dir, name))
	}
	result, readErr := readResult(resultPath)
	result.Exit, result.Streamed, result.Text = exit, l.report.Events > 0, l.report.Text
	result.PriceLost = p.budgetFlag != "" && !last.Usage.Priced && last.Usage.Tokens > 0
	if classifyEnding(p, l, &result); result.Ending == site.Failed && result.Streamed && !l.report.Final {
		result.Text += "\n" + string(l.text.tail) // a crash says why only there
	}
	return result, cmp.Or(err, readErr)
}

// unignorePlan has the agent's git ignore nothing in the plan's folder, where each role
// writes its result, and some write new files of the plan.
func unignorePlan(dir string) (restore func(), err error) {
	path := filepath.Join(dir, planning.Folder, ".gitignore")
	owners, missing := os.ReadFile(path)
	return func() {
		if os.Remove(path) == nil && missing == nil {
			_ = os.WriteFile(path, owners, 0o666) // the next call gets the folder anew
		}
	}, os.WriteFile(path, []byte("!*\n"), 0o666)
}
